# A mystery with a short spine and a wide middle: one beat, five hubs, a purse and a clock.
# As in the other example, every summary is finished prose. Testimony that the solution rests on
# is `text`, so that a model cannot reword it.
title: Last Couple Standing
player: opal
typed_choices: take
genre: fair-play mystery
voice: >-
  First person, past tense, told by Opal. New Jersey, 1933. Fast, slangy and unsorry for itself, in
  American spelling. Everybody is tired and everybody is selling something.
content:
  guidance: Suitable for twelve and over. Invent no clue, alibi or confession.
opening: >-
  I went out of the Seaview Pier Dance Marathon at three in the morning, in the eleven hundredth hour,
  when both my knees touched the floor. Fifty couples had started and we were the forty-eighth to
  drop. Third prize was your own shoes back. But when I went to put mine on there were ten silver
  dollars in the left one, the same as every loser had found since Labor Day, and I was still sitting
  there looking at them when the lights went out.

state:
  minutes: {start: 150, max: 150, show: Minutes until six, free: down, unit: minutes}
  dollars: {start: 10, max: 30, show: Dollars, free: down}
  throw: {min: 2, max: 12}
  found_box: false
  asking: false

characters:
  opal:
    name: Opal Dunphy
    aliases: [Opal]
    about: >-
      Twenty-six, late of the ribbon counter at Bamberger's. I can sleep standing up and make change
      in my head, and there was no call that year for either.
    at: floor
    goals: [Get Augie off the pier without handcuffs]
    # `knows` and `finds` are what free play can turn up. Each points to a question worth its quarter hour.
    knows:
      - text: Three keys, and I had yet to ask who actually lifted that box.
        if: not weight and minutes > 0
      - text: A key is no use without the box, and if it went in the ocean it went off the fishing deck.
        if: not found_box and not at(deck) and minutes > 0
      - text: The box had floated, locked, and Pruitt had told me sixty pounds. It wanted saying out loud.
        if: weight and found_box and not proved and not solved
  augie:
    name: Augie Lindqvist
    aliases: [Augie, my partner]
    about: >-
      Two hundred and twenty pounds of Minnesota. He held me up for six weeks and apologized whenever
      I woke.
    at: deck
    goals: [Get something to eat]
    knows:
      - text: “I can't think when I'm hungry, Opal,” Augie said. “Is there any food over at the hospital?”
        if: not fed and not carrying(sandwich) and minutes > 0
      - text: “That knocking started right after the lights,” Augie said. “It's keeping me awake.”
        if: not found_box
  colonel:
    name: Colonel Fay
    aliases: [the Colonel, the promoter]
    about: >-
      Promoter and master of ceremonies, in an ice-cream suit. He was a colonel the way the pier was
      a palace. He called every woman Madam and never used one word where he could sell you five.
    at: office
    goals: ["Have somebody arrested, and quickly"]
    knows:
      - text: “I have the bank's receipt for the prize, Madam, framed. You have only to ask.”
        if: not receipt and minutes > 0
      - “My key has not left my watch chain, Madam, and I leave all lifting to the help.”
    secrets:
      - id: skipping
        text: >-
          He means to leave on the 6:40 with the gate money, and meant to take the prize as well. In
          the dark he was telephoning the depot.
        cover: He says that he never left the bandstand, and that the show has not made a cent.
  nurse:
    name: Nurse Ketchum
    aliases: [the nurse]
    about: >-
      Big, pink and slow-spoken, floured to the elbows with foot powder. She called us all lamb, and
      there wasn't a dancer who wouldn't have died for her, or hadn't come close.
    at: hospital
    goals: [Go on being loved]
    knows:
      - “My key, lamb? I've never once used it. I couldn't tell you if it turns.”
      - text: “Iggy hears everything, through the pipes,” said the nurse, “but I wouldn't go believing him.”
        if: not gossip and minutes > 0
    secrets:
      - id: no-angel
        text: >-
          She never put a cent in anyone's shoe. She loses her wages at dice, and was at it when the
          lights failed.
        cover: She says that she was rolling bandages in the dark. Everybody thanks her for the shoe money.
  pruitt:
    name: Pruitt
    aliases: [the floor judge, the judge, the Undertaker]
    about: >-
      The floor judge, a gray splinter of a man with a whistle and a stick of chalk. He counted you
      out and rubbed you off the board. He called dancers by their numbers, and never by name.
    at: floor
    goals: [See the contest finished by the rules]
    knows:
      - text: “The box is in my charge from midnight until dawn, Forty-One. You may ask about it, once.”
        if: not weight and minutes > 0
      - “Rule Four. Both knees, and a count of ten. I can generally tell an hour ahead who it will be.”
    secrets:
      - id: ten-apiece
        text: >-
          He took the prize ten dollars at a time, and put it in the shoes of the dancers he counted
          out. He pulled the switch and threw the empty box in the sea, because it was about to be opened.
        cover: He says that he never left the rail, and that the box was as heavy as ever at midnight.
  iggy:
    name: Iggy
    aliases: [the stoker]
    about: The stoker. He ran the boiler as a sideline to the dice, and had no eyebrows.
    at: boiler
    knows:
      - text: “Two of them three keys wasn't where they say, in the dark,” said Iggy. “That much is free.”
        if: not gossip
  tolliver:
    name: Tolliver
    aliases: [the watchman]
    about: The night watchman, seventy years old, with a price for everything and a crab line out.
    at: deck
    knows:
      - text: “Sixty pounds of silver goes straight down,” said Tolliver. “It don't hang around knocking.”
        if: not found_box
      - “I heard a splash, in the dark,” said Tolliver. “I've had bigger from a crab.”
  haas:
    name: Deputy Haas
    aliases: [the deputy]
    hidden: true
    about: A fair man before breakfast, provided it didn't take long.

locations:
  floor:
    name: the dance floor
    aliases: [the floor, the ballroom]
    about: >-
      An acre of maple with a groove worn around it, four hundred people in the bleachers who had
      nowhere else to be warm, and a band asleep from the wrists up.
    exits: [office, hospital, boiler, deck]
    finds:
      - text: The wires from the lights all ran one way, behind the bandstand. They'd be worth following.
        if: not handle and minutes > 0
      - text: The smear on the switch had no smell. But a nose is only one of five senses.
        if: handle and not tasted
      - The bandstand was clean where the prize had stood, and the boards under it hadn't sagged a hair.
  office:
    name: the office
    about: A desk, a telephone, a safe with the door off, and eleven photographs of the Colonel.
    finds:
      - text: The Colonel kept one foot under the desk, like a man holding a dog.
        if: not peeked and not suitcase
      - The telephone was still warm, and the number on the pad beside it was the depot's.
  hospital:
    name: the hospital
    about: Six cots behind a plate-glass window, so that the public could watch us be sick.
    finds:
      - The bandages lay in a basket, and not one had been rolled since Tuesday.
  boiler:
    name: the boiler room
    about: Down an iron stair. One bulb, one furnace and an army blanket, spread very flat.
    finds:
      - There were two dents in the blanket, a foot apart, with a little foot powder in each.
  deck:
    name: the fishing deck
    aliases: [the deck]
    about: The last sixty yards of the pier. Wet planks, a bait shed, a ladder, and then Portugal.
    finds:
      - text: Between the planks I could see something square in the water, bumping a piling by the ladder.
        if: not found_box
      - text: I tried the padlock every way there was. It had been locked with a key, by somebody in no hurry.
        if: found_box

objects:
  box:
    name: prize box
    aliases: [the box]
    about: A ship's deed box, black tin with a rubber seal, and one brass padlock.
    at: deck
    hidden: true
    fixed: true
  switch:
    name: main switch
    aliases: [the switch, the white smear, the smear]
    about: A knife switch as long as my arm, with a white smear on the handle. It didn't smell of anything.
    at: floor
    hidden: true
    fixed: true
  luggage:
    name: strapped suitcase
    aliases: [the suitcase]
    about: It had a strap around it, and a timetable under the strap.
    at: office
    hidden: true
    fixed: true
  sandwich:
    name: egg sandwich
    aliases: [the sandwich]
    about: Fried, cold and nobody's. A person could have picked it up.
    at: hospital

lore:
  - The prize was a thousand silver dollars, which weigh sixty pounds. It was counted in public on opening night, and not since.
  - The Colonel, the nurse and the floor judge each had a key to the one padlock.
  - Every dancer who dropped out found ten silver dollars in a shoe. Nobody had seen who left them.
  - Two couples were still dancing, and neither could last past morning.

dilemmas:
  reckoning:
    question: Who pays for the thousand dollars?
    role: hard
    about: [pruitt, colonel]
    paths:
      law:
        choice: Let the deputy have him
      squeeze:
        choice: Ask the Colonel, good and loud, what he has in his suitcase
        if: suitcase
      shower:
        choice: Take the microphone, and throw the first five dollars
        if: dollars >= 5

options:
  - id: out_of_time
    auto: true
    if: minutes == 0 and asking and not wait and not solved
    text: I had plenty more to ask. But a car door slammed at the land end of the pier, and that was six o'clock.
    go: onward
  # Whoever has the clues can simply say what happened, at any time. The two options after it do the rest.
  - id: solved
    if:
      - (weight and found_box) or (coins and receipt and (pruitt_shoes or confessed))
      - not proved
    says: [Pruitt did it, it was Pruitt, Pruitt is the thief, Pruitt took the money, Pruitt took the prize,
           Pruitt stole, Pruitt emptied the box, Pruitt put the money, Pruitt gave the money away,
           the box was already empty, the shoe money is the prize, the shoe money was the prize,
           I think Pruitt did it, I think Pruitt took, I think it was Pruitt]
    when_player: says that Pruitt took the prize, or explains where it had gone before the lights failed
    tags: ["achievement:no-help-from-the-house"]
    text: I went through it out loud, start to finish, leaning on it a little at each step, and it held.
  - id: sat_on_it
    auto: true
    if: solved and minutes > 0
    do: minutes = 0
    text: After that there was nothing to ask anybody. I sat in the bleachers until a car door slammed.
    go: onward
  - id: laid_out
    auto: true
    if: solved
    with: [pruitt, haas]
    text: >-
      “Pruitt,” I told Haas, “and nobody ran anywhere with sixty pounds. {weight and found_box: That box
      floats. It was empty at midnight, and just one man picked it up, and made a face, and told me it was
      full. | The prize was all 1928, and so is every dollar that ever turned up in a shoe. Who's got a
      key, and knows who's going to drop?}” The house started to laugh, and then looked at Pruitt, and quit.
    go: onward
  - id: swung
    says: [attack, punch, strangle]
    when_player: attacks anyone, or tries to hurt, tie up or kill them
    again: true
    do: minutes -= 5
    summary: >-
      I wound up to do it, and found out what eleven hundred hours takes out of an arm. I went down on
      both knees again, without anybody laying a finger on me, and it was five minutes before I cared
      to get up. Nobody held it against me. They had all seen a dancer go squirrelly.

beats:
  - id: blackout
    at: floor
    with: [colonel]
    tags: ["music:waltz"]
    text: >-
      They were out for a minute and a half. When they came on, the prize was gone: a thousand silver
      dollars in a padlocked tin box, that had been sitting on the bandstand since midnight with a
      spotlight on it and four hundred people wishing. The sea door was swinging. Sixty yards past it,
      on the fishing deck, they found my partner Augie, sound asleep and still doing the box step.
    effects:
      - {open_loop: "Who took the prize?", id: who-took, importance: high}
      - {open_loop: "Who puts ten dollars in the losers' shoes?", id: shoe-money}
  - id: charge
    with: [colonel]
    summary: >-
      “Sixty pounds of silver, ladies and gentlemen!” said Colonel Fay. “Sixty yards, in the dark, in
      ninety seconds! Is there more than one man on this pier who could do it?” There wasn't. They
      figured Augie had dropped it over the side to fish up later, so they locked him in the bait shed
      and telephoned the county, and the county said six o'clock.
    effects:
      - {set: augie, physical_state: locked in the bait shed}

  - id: night
    choice: Put your shoes on
    do: asking = true
    at: floor
    with: [pruitt]
    summary: >-
      That was half past three. Augie wouldn't steal a base, so I thought about who would. The box had
      three keys, to keep everybody honest: the Colonel had one, Nurse Ketchum had one, and so did
      Pruitt, the floor judge. Nobody had noticed that it only had one lock. Getting around the pier
      was nothing, but at the rate my head was working, any real question was going to cost me a
      quarter of an hour.
    effects:
      - {move: colonel, to: office}
    options:
      - choice: Go over to Pruitt at the rail
        go: at_rail
        again: true
      - choice: Call on the Colonel
        go: in_office
        again: true
      - choice: Look in on Nurse Ketchum
        go: in_hospital
        again: true
      - choice: Go down to the boiler room
        go: in_boiler_room
        again: true
      - choice: Go out on the fishing deck
        go: on_deck
        again: true
      - id: handle
        choice: Find out what happened to the lights
        do: minutes -= 15
        with: [switch]
        summary: >-
          Nothing had happened to them. The main switch was behind the bandstand, next to the sea door,
          and somebody had pulled it going out and shoved it back coming in. There was a white smear on
          the handle. The Colonel wore talcum, the nurse wore foot powder and Pruitt wore chalk, and
          you couldn't tell which by looking.
      - id: tasted
        if: handle
        says: [taste it, taste the smear, taste the white smear, taste the powder, taste the handle,
               lick it, lick the smear, lick the white smear, lick the powder, lick the handle]
        when_player: tastes the white smear on the main switch
        tags: ["clue:chalk"]
        text: >-
          I have done worse for less. It wasn't lilac and it wasn't camphor. It took me straight back to
          the third grade, and clapping erasers.
      - id: coins
        choice: Take a good look at your money
        if: dollars > 0
        tags: ["clue:coins"]
        text: >-
          I held what I had up to the light. The shoe money was all 1928, with not a scratch on it.
          Five years old, and it had never been in a pocket.
          {receipt: I had seen that date once already that night, and I sat down.}
      - id: wait
        choice: Quit asking, and wait for the deputy
        do: minutes = 0
        summary: >-
          I found a seat in the bleachers and watched the last two couples go around. It looks a lot
          worse from outside. At six a car door slammed.
        go: onward

  - id: six
    at: floor
    with: [haas, augie, colonel, nurse, pruitt]
    stay: true
    tags: ["music:showdown"]
    summary: >-
      Deputy Haas had Augie brought in to the dance floor, and everybody with a key came to see him off.
      I said he had the wrong party. “Could be,” said Haas. “I came for one and I'm going back with
      one, and I don't care which. You get one name, sister.”
    effects:
      - {set: augie, physical_state: under arrest}
    options:
      - id: name_colonel
        choice: Name the Colonel
        with: [haas, colonel]
        ending: {id: the-wrong-crook, title: The Wrong Crook}
        summary: >-
          It went over big. Haas turned out the office and found a suitcase with six weeks' gate money
          in it, and the Colonel drew two years, protesting that he had never got the chance to steal
          the prize. So Augie walked. But the county kept the suitcase, the show closed at noon, and
          four people who had danced eleven hundred hours went home with ten dollars in a shoe. The
          Colonel was in a cell by then. I still wake up nights and wonder who put it there.
      - id: name_nurse
        choice: Name Nurse Ketchum
        with: [haas, nurse]
        ending: {id: no-good-deed, title: No Good Deed}
        summary: >-
          {confessed: I knew better, too. She looked at me, and then at all those people who thought
          she was an angel, and she held out her wrists sooner than tell them about the dice. | She
          opened her mouth, and looked at all those people who thought she was an angel, and shut it
          again.} They held her nine days, until a stoker came in and swore where she'd been. By then
          Augie and I were in Ohio, and he had not said a word since Trenton. “She did my feet,” he
          said finally. He got off at Toledo.
      - id: name_pruitt
        choice: Name Pruitt
        go: showdown
      - id: no_name
        choice: Admit that you have no name to give
        summary: I had been awake since Labor Day, and I would not hang anybody on a guess. I said so.
        go: taken_away

  - id: confession
    at: floor
    with: [pruitt, haas, colonel]
    discloses: [ten-apiece]
    tags: ["music:confession"]
    summary: >-
      Pruitt took off his whistle. “The first was Number Nine,” he said. “She asked me which way was
      Scranton. She was going to walk.” He had borrowed ten for her and ten for her partner, meaning to
      put it back. “Then there was another one. There is always another one, it is how the contest
      works.” Ninety-six dancers, nine hundred and sixty dollars. Every midnight he had staggered
      across that floor under a little less, and this morning somebody was going to win and open it.
    effects:
      - {resolve_loop: who-took, summary: "Pruitt did, ten dollars at a time."}
      - {resolve_loop: shoe-money, summary: Pruitt put it there.}
  - id: forty
    with: [pruitt, haas, colonel]
    stay: true
    advances: reckoning
    summary: >-
      He laid the last forty on the rail, in four stacks. “I did not see that they would blame the boy.
      I have been going to speak since three o'clock. I keep giving myself a count of ten.” Haas said it
      was larceny if the Colonel signed a complaint, and the Colonel was already uncapping his pen. Behind
      them the last two couples came around again, dancing for a thousand dollars. Nobody had told them.

  - id: counted_out
    path: law
    commits: reckoning
    after: [forty]
    with: [pruitt, haas]
    tags: ["achievement:counted-out"]
    ending: {id: counted-out, title: Counted Out}
    summary: >-
      It was their money he'd been so good with, and somebody had to say so. Pruitt agreed with me. He
      asked Haas for a moment, went to the board, and chalked up the hour. He got three years. The
      winners got twenty dollars and a ham. I wrote to as many of the ninety-six as I could find, and
      that Christmas the warden at Rahway had to send for the rule book, to see if a man was allowed
      fifty-three pairs of shoes.

  - id: compliments
    path: squeeze
    commits: reckoning
    after: [forty]
    with: [colonel, haas, pruitt]
    tags: ["achievement:the-colonels-compliments"]
    ending: {id: the-colonels-compliments, title: The Colonel's Compliments}
    summary: >-
      “What suitcase?” said Haas. I never saw a man think so fast in a white suit. The suitcase, said the
      Colonel, in which he had been keeping the real prize, for safety, the box being a mere theatrical
      property; and he counted out a thousand dollars like a man pulling his own teeth. Number Twelve
      won it at ten past seven. The Colonel got a gold medal from the Chamber of Commerce, and has been
      unable to live it down. Pruitt stopped me at the gate. “Miss Dunphy,” he said. It turned out he
      knew all our names.

  - id: silver_shower
    path: shower
    commits: reckoning
    after: [forty]
    with: [pruitt, augie]
    do: dollars -= 5
    tags: ["achievement:silver-shower"]
    ending: {id: silver-shower, title: Silver Shower}
    summary: >-
      I told them the whole thing, and they sat there. A crowd will never throw first. So I rang my five
      dollars on the maple, one at a time, and then a man in the top row stood up, and it was Number
      Thirty, who had never gone home. The bleachers were full of us. It came down for a quarter of an
      hour, dimes mostly, and every so often a bright one from 1928, and the Colonel knew better than to
      sign anything in front of that house. It made six hundred and four dollars. Pruitt blew his
      whistle and called it a tie, and four people lay down on the money and slept.

# Each way back has an id, by which its hub knows a second visit from the first.
hubs:
  at_rail:
    at: floor
    stay: true
    with: [pruitt]
    summary: >-
      {not left_rail: Pruitt stood at the rail with his eyes on eight knees. We called him the
      Undertaker. He had counted me out himself that night, and not hurried or dawdled. “You are
      eliminated, Forty-One,” he said. “You may speak if you stay off the maple.” | “Forty-One,” said
      Pruitt, not turning his head.}
    options:
      - id: pruitt_dark
        choice: Ask where he was in the dark
        do: minutes -= 15
        summary: >-
          He made me wait while Number Twelve sagged, got to a count of seven, and came up again. “At
          this rail. The rules do not provide for darkness, so I remained.” I asked if anybody could
          back that up. He said people did not as a rule stand near him.
      - id: weight
        choice: Ask how the box got to the bandstand
        do: minutes -= 15
        tags: ["clue:weight"]
        text: >-
          “I carry it out from the office at midnight and back at dawn. Nobody else has lifted it
          since Labor Day.” I had seen him do it, bowlegged, with the cords standing out in his neck;
          it always got a hand. I asked if there had been anything different about it tonight. “Sixty
          pounds, Forty-One, the same as every night. My back would know if it were a dollar short.”
          {found_box: I thanked him. It was the only time I ever did.}
      - id: pruitt_shoes
        choice: Ask who leaves the money in the shoes
        do: minutes -= 15
        summary: >-
          “It is against Rule Nineteen, whoever it is. I have never given a dancer anything but the
          count.” I asked if he even knew how many he'd put out. “Ninety-six,” he said, and then, as if
          I had argued, “Number Nine had no coat.”
      - id: danced
        says: [dance with Pruitt, dance with him, ask Pruitt to dance, ask him to dance]
        when_player: asks Pruitt to dance, or shows him some real kindness
        tags: ["clue:spokane"]
        summary: >-
          He looked at me as if I had sprouted, and his left foot moved about an inch. “Spokane,
          1931,” he said. “Nine hundred hours. We came second, Mrs. Pruitt and I, and they put us out the
          back door in January with nothing.” I asked where she was now. “Spokane,” he said.
      - id: left_rail
        choice: Leave him to his knees
        go: back
        again: true
        text: >-
          {minutes > 90: I backed off along the edge of the floor. The band had started “Dinah” again,
          or else not stopped. | {minutes > 30: I left him. Out on the floor a girl was explaining to
          her mother, who wasn't there, about the rent. | I left him looking at the clock. He was
          doing that a good deal.}}

  in_office:
    at: office
    with: [colonel]
    summary: >-
      {not left_office: The Colonel shut something under his desk with his foot as I came in, and
      rose, in a cloud of lilac talcum. “Madam, I bear you no grudge. You were the dupe of a Swede.” |
      {suitcase: The Colonel saw who it was and did not get up. | “Madam,” said the Colonel, “again,”
      and moved his feet.}}
    options:
      - id: receipt
        choice: Ask if there ever was a thousand dollars
        do: minutes -= 15
        tags: ["clue:receipt"]
        text: >-
          It hurt him so much that I believed it. The town had made him put it up before they'd give
          him a license, and he had the bank's receipt in a frame: one bag, straight from the mint, one
          thousand dollars, all of 1928. It was counted into the box on opening night in front of the
          mayor, and nobody had looked inside since.
          {coins: I read the date twice, and kept my hand in my pocket so it wouldn't clink.}
      - id: colonel_dark
        choice: Ask where he was in the dark
        if: not suitcase
        do: minutes -= 15
        summary: >-
          “On the bandstand, Madam, at my post, calming the multitude.” He gave me the speech he had
          calmed them with, and it ran twelve minutes. It was a fine speech. But the lockers are right
          behind that bandstand, and it was the only minute and a half in six weeks that I had not
          heard his voice.
      - id: peeked
        if: not suitcase
        says: [look under the desk, look under his desk, search the desk, search the office]
        when_player: looks under the Colonel's desk
        with: [luggage]
        summary: >-
          I let my knees go, which took no acting, and had a look while I was down there. It was a
          suitcase, with a strap around it and a timetable under the strap.
      - id: suitcase
        choice: "Ask what he wants with {gossip: a hand truck | a suitcase}"
        if: gossip or peeked
        do: minutes -= 15
        with: [luggage]
        discloses: [skipping]
        tags: ["clue:suitcase"]
        summary: >-
          I hooked the suitcase out from under the desk, and it had six weeks' gate money in it. He'd
          been in here in the dark, telephoning the depot about the 6:40. “And I was taking the prize too,
          certainly. Do you suppose I hire a hand truck for my shirts? I have a rupture, Madam. I have
          never so much as lifted that box, and now some thief has got it.” There were real tears in
          his eyes.
      - id: left_office
        choice: Go back to the dance floor
        go: back
        again: true
        text: >-
          {suitcase: I left the door open, so he'd have to get up, and went back to the floor. | He
          bowed me out to the dance floor, and I heard the key turn.}

  in_hospital:
    at: hospital
    with: [nurse]
    summary: >-
      {not left_hospital: Nurse Ketchum had me on a cot with my shoes off before I could open my
      mouth. The hospital smelled of camphor foot powder, and so did she. “You poor lamb,” she said.
      “And that poor boy out there with no supper.” Somebody had left an egg sandwich on the scales. |
      {confessed: Nurse Ketchum was blowing her nose on a bandage. | “Back again, lamb?” said Nurse
      Ketchum. “Sit. You're listing.”}}
    options:
      - id: nurse_dark
        choice: Ask where she was in the dark
        if: not gossip
        do: minutes -= 15
        summary: >-
          “Right here, lamb, rolling bandages.” She did both my heels while she told me how many. She had
          the cleanest uniform in New Jersey, and I had plenty of time to wonder why it had coal dust on
          both knees.
      - id: nurse_shoes
        choice: Thank her for the ten dollars
        if: not confessed
        do: minutes -= 15
        summary: >-
          Everybody knew it was her. Girls had promised her their firstborn. She went pinker and said
          we weren't to speak of it, and that it was more blessed to give, and then I asked what the
          Colonel paid her. “Eleven a week,” she said. I worked on that while she did my arches, and
          it wouldn't come out.
      - id: confessed
        choice: Ask how the dice have been treating her
        if: gossip
        do: minutes -= 15
        discloses: [no-angel]
        summary: >-
          She sat down on a cot and it all came out. She'd been on her knees in the boiler room when the
          lights went, losing next Tuesday. “And I never put a cent in anybody's shoe. I never had a cent.
          They started thanking me, lamb, and it was so nice.” Whoever it was got to the lockers
          before the dancer did, every time. “You'd think they knew who was going to drop.”
      - id: left_hospital
        choice: Go back to the dance floor
        go: back
        again: true
        text: >-
          {confessed: I said I wouldn't tell, and went out to the music. | I got to my feet, at the
          second try, and went out to the music.}

  in_boiler_room:
    at: boiler
    with: [iggy]
    summary: >-
      {not left_boiler: Iggy the stoker heard everything on that pier, through the pipes, and had
      never been known to give any of it away. He was kneeling on a blanket with two dice. “Talk's
      four dollars,” he said. “Or you can shoot. I pay a dollar a spot over seven, you pay a dollar a
      spot under, and I got to see five before you roll.” | {dollars >= 5: Iggy heard me clink on the
      stairs, and smoothed the blanket. | Iggy listened to me come down the stairs. “You sound light,”
      he said.}}
    options:
      - id: gossip
        choice: Buy what Iggy knows ($4)
        if: dollars >= 4
        do: [dollars -= 4, minutes -= 15]
        summary: >-
          He bit all four. “When the lights went I had the nurse down here, on that blanket, trying to
          make a nine. I kept hold of her wrist, on account of the pot. And the Colonel's ordered a
          hand truck for half past six, back door, and I'm not to mention it.” He stacked the dollars
          on a ledge. “I get a lot of these. It's all anybody's had since Labor Day.”
      - id: shoot
        choice: Roll the dice
        if: dollars >= 5
        again: true
        do: [throw = roll(6) + roll(6), dollars += throw - 7, minutes -= 15]
        text: >-
          Iggy had to see to the furnace first, and then I threw {throw == 8 or throw == 11: an | a}
          {throw}. {throw > 7: {throw >= 11: He looked at those dice like a father whose sons have
          gone wrong, and paid. | He paid, a coin at a time, in case I should die before he finished.}
          | {throw == 7: Nobody owed anybody. “That's the worst kind,” he said. | {throw <= 3: He took
          his hat off before he took the money. | “They're just warming up,” he said, raking it in.}}}
          That {throw == 7: left me at | made it} {dollars}.
      - id: left_boiler
        choice: Climb back up to the dance floor
        do: throw = 2   # a throw that is forgotten costs the proof nothing
        go: back
        again: true
        text: >-
          It was fourteen steps up to the dance floor, and I knew each one personally.

  on_deck:
    at: deck
    with: [tolliver, augie]
    summary: >-
      {not left_deck: It was black out there and blowing. Old Tolliver, the watchman, sat against the
      bait shed with a lamp and a crab net, and one of Augie's eyes was at the knothole. Tolliver
      remarked, to the ocean, that for thirteen dollars a man might drop a key. | Tolliver had not
      moved, and neither had the eye at the knothole.} {not found_box: {not left_deck: Under the
      planks something was knocking against a piling, slow, with the swell. | The knocking was still
      going on below.}}
    options:
      - id: augie_story
        choice: Ask Augie what he remembers
        do: minutes -= 15
        summary: >-
          It took a while, because he wanted to be sure I was all right. He'd come out for air and
          dropped off. “I dreamed I was home, and somebody ran by me and threw the milk pail in the pond.
          It went tonk.” I said sixty pounds of silver would go more like chunk. “I know it,” said
          Augie. “I'm sorry, Opal. It went tonk.”
      - id: fed
        choice: Pass Augie the egg sandwich
        if: carrying(sandwich)
        effects: {use_up: sandwich}
        tags: ["clue:number"]
        text: >-
          It went under the door, and there was a short silence. Food always did wonders for his mind.
          “Somebody bumped into me out here, in the dark,” he said. “A little fellow, or a lady maybe.
          Real polite. They whispered, ‘Excuse me, Forty-One.’”
      - id: net
        choice: Hire Tolliver's net, and fish for the knocking ($2)
        if: not found_box and dollars >= 2
        do: [dollars -= 2, minutes -= 15]
        summary: I lay on my stomach and dipped, while Tolliver held the lamp and told me I was doing it wrong.
      - id: ladder
        choice: Climb down the ladder after the knocking (half an hour)
        if: not found_box and minutes >= 30
        do: minutes -= 30
        summary: >-
          It was twenty rungs, all slime, and the Atlantic came up to meet me on the last five. I hung
          there by one elbow and grabbed at the noise until I had it.
      - id: floats
        auto: true
        if: net or ladder
        do: found_box = true
        with: [box]
        tags: ["clue:box"]
        text: >-
          It was the prize box, riding as high as a duck. I brought it up with one hand. The padlock was
          shut, the seal was tight and there wasn't a dent in it, and when I shook it, it had nothing to
          say. Nobody unlocks a box, unloads sixty pounds and locks it again on the run in a minute and
          a half. I put it under a tarpaulin and did some thinking about midnight.
      - id: bribe
        choice: Pay Tolliver to drop his key ($13)
        if: dollars >= 13
        do: dollars -= 13
        with: [augie]
        tags: ["achievement:the-milk-train"]
        ending: {id: the-milk-train, title: The Milk Train}
        summary: >-
          It made a very small noise. We went along the catwalk under the pier, and up the beach, and rode
          out of town behind forty cans of milk. We have been the Olsons for a good while now, and
          have a filling station. Augie still can't go in a post office. He asks me sometimes who I think
          took it, and I say I was just about to find out.
      - id: left_deck
        choice: Go back in to the dance floor
        go: back
        again: true
        text: >-
          {minutes <= 45: The gulls were starting up. I went in. | {found_box: I wrung out my cuffs
          and went in to the floor, trying to look like somebody who hadn't found anything. | I told
          Augie not to go anywhere, and he promised. Inside, the saxophones hit me like a wet towel.}}

  showdown:
    at: floor
    stay: true
    with: [pruitt, haas]
    summary: >-
      The house laughed. Haas looked Pruitt over, all hundred and twenty pounds of him. “Him? Sixty yards
      with that box? It takes him five minutes to cross the floor.” He got out his handcuffs, and held
      them about halfway between Pruitt and Augie. “Catch him in one lie, and I'll listen.”
    options:
      - id: try_rail
        choice: “He says he never left the rail.”
        if: pruitt_dark
        summary: >-
          “Anybody see him leave it?” said Haas. I said it had been dark. He said he understood that was
          the idea.
      - id: try_shoes
        choice: “He says he never gave a dancer anything.”
        if: pruitt_shoes
        summary: >-
          Haas asked the house if anybody here had ever had anything from this man, and the boo lifted
          dust off the rafters. Pruitt seemed to find it restful.
      - id: try_chalk
        choice: “That's chalk on the main switch.”
        if: tasted
        summary: >-
          Haas asked how I knew, and moved off a step when I told him. “So he can work a switch. He still
          can't run with sixty pounds.” But Pruitt had put his hands behind his back.
      - id: try_number
        choice: “Who else calls Augie Forty-One?”
        if: fed
        summary: >-
          “It's on his back in foot-high figures,” said Haas. I said not in the dark it wasn't. He allowed
          that was cute, but he wanted to hear about the sixty pounds.
      - id: try_box
        choice: “The box was empty. I fished it out.”
        if: found_box and not weight
        effects: {give: box, to: haas}
        summary: >-
          Tolliver fetched it, and Haas hefted it. “Then anybody could have run with it, and any of three
          could have cleaned it out. What did this one ever tell you that says it's him?” And I had never
          asked Pruitt one word about that box.
      - id: proved
        choice: “He says it weighed sixty pounds at midnight.”
        if: weight and found_box
        with: [box]
        effects: {give: box, to: haas}
        text: >-
          I had Tolliver fetch the box, and I tossed it to Haas underhand. “That's how it went in the
          water, locked. From midnight on it had a spotlight on it, so that's how it was at midnight.
          A child could have run with it. Anybody with a key could have emptied it, any time since
          Labor Day. But there's just one man who picked it up tonight, and made a face, and told me
          sixty pounds.” {coins and receipt: Then I told him the date on the bank's receipt, and asked
          who in the house had ever seen a 1928 dollar. It got very quiet.}
        go: onward
      - id: try_weight
        choice: “He's the only one who ever lifts that box.”
        if: weight and not found_box
        summary: >-
          “And he says it was full,” said Haas. “You got the box, to show different?” I did not have the
          box. Away out under the pier I could hear something knocking.
      - id: give_up
        choice: Admit that you can't prove it
        summary: I said I just knew. Haas said his wife was the same way.
        go: taken_away

  taken_away:
    at: floor
    with: [augie, haas]
    summary: >-
      The cuffs wouldn't close on Augie, so he offered to hold them.
    options:
      - id: eighteen_months
        auto: true
        ending: {id: sitting-one-out, title: Sitting One Out}
        summary: >-
          He got eighteen months on the county farm, and wrote that it was nice to lie down. I took a
          job across the road. The first of every month there was an envelope under my door with a
          silver dollar in it and no name, only my old number, very neat; and every month I turned it
          over, and felt the answer go by me in the dark.

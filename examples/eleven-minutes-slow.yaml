# Every summary here is finished prose, because with no model it is what the player reads.
# With a model, a summary is the brief for a scene, and only a beat's `text` is told as written.
# No option is needed to finish it, though some are remembered later.
title: Eleven Minutes Slow
player: tolley
typed_choices: take
voice: >-
  Second person, present tense. England, 1911. Dry, exact and humane; people say less than they
  mean, and nobody makes a speech.
content:
  guidance: Suitable for twelve and over. The drowned are spoken of, never shown.
opening: >-
  You are Winifred Tolley, Inspector of Public Clocks, and you carry the right time about England
  in a mahogany box. Most of the work is pigeons. But in October 1911 the Office receives a
  complaint, in pencil, that the parish clock at Marlwich is eleven minutes slow, and that the whole
  town is doing it on purpose.

characters:
  tolley:
    name: Winifred Tolley
    aliases: [the Inspector, Miss Tolley]
    about: >-
      Fifty-two, with a ladder-climber's forearms. You have signed four thousand certificates, and
      every one of them was true.
    at: station
    carries: [chronometer, complaint, certificate]
    goals: [Find out what is wrong with the Marlwich clock]
    # `knows` and `finds` are what free play can turn up.
    knows:
      - Under the Act, an inspector may not touch the hands of a clock until she has certified the cause.
  lisle:
    name: Mr Lisle
    aliases: [the man from the Provident]
    about: >-
      Assessor to the Provident Mutual. He has beautiful manners and a paper of peppermints, and
      has never been known to raise his voice or a payment.
    at: station
    goals: [Close the Marlwich file]
    knows:
      - “Twelve shillings a week, to nineteen houses,” says Mr Lisle. “I post the pensions myself.”
      - text: “I come every October,” says Mr Lisle. “You might ask me what I expect.”
        if: at(station) and not expects and not town_time and not true_time
  oddie:
    name: Mrs Oddie
    aliases: [the landlady]
    about: >-
      Landlady of the Packhorse, and widow of the pit's pumpman. She feeds people to stop them
      talking.
    at: inn
    carries: [watch]
    knows:
      - “It's Dorcas Rudge that winds the clock,” says Mrs Oddie. “She sees nobody before nine.”
      - text: “They got Sam up the second winter,” says Mrs Oddie. “He had everything still in his pockets.”
        if: town_time
    secrets:
      - id: packed
        text: Her husband took a bottle down to the pumps that night, and she packed it for him.
        cover: She says that Sam was found at his post, and that the chapel has a window to him.
  tib:
    name: Tib Rudge
    aliases: [the girl]
    about: >-
      Fourteen, top in arithmetic, in a man's jacket with the cuffs turned back twice. She looks at
      you as if checking your working.
    at: square
    goals: [Be believed]
    knows:
      - “They all use the same words about the clock,” the girl says. “You listen. It's like the Creed.”
      - text: “There's one key to the tower, and it's eighty-one steps,” Tib says. “I've counted.”
        if: town_time or true_time
  dorcas:
    name: Dorcas Rudge
    aliases: [Mrs Rudge, the winder]
    about: >-
      She winds the parish clock, as her father did: two hundred turns a day. People step off the
      pavement for her, and none of them meets her eye.
    at: tower
    knows:
      - “It's not lost a second in nine years,” says Dorcas. “You'll not find a better-kept clock.”
    secrets:
      - id: put-back
        text: >-
          On the night of the flood she turned the clock back eleven minutes, so that the men would
          die insured. It made her own husband a deserter.
        cover: She says that the clock has always been slow, and was slow in her father's day.
  amos:
    name: Amos Rudge
    hidden: true
    about: The pit's deputy, and Tib's father. He is in Knutsford gaol, and writes a very short letter.
  # The porter and the pike have no `about`: look at one, and a model invents it for good.
  porter:
    name: the porter
    at: station
    knows:
      - “It's the church clock we go by, up in the square,” says the porter. “The trains are a law to themselves.”

locations:
  station:
    name: Marlwich station
    aliases: [the platform]
    about: >-
      One platform and a bed of salt-burnt asters. The railway's clock keeps London time, and
      somebody has hung a fern in front of it.
    exits: [square]
    finds:
      - Every train in the timetable has been altered in ink, by eleven minutes. The ink is not very old.
  square:
    name: the market square
    about: >-
      The ground has been sinking since the pit flooded, and the shops lean together like people
      at a graveside. Only the church tower stands straight.
    exits: [inn, tower, mere]
    finds:
      - In the pawnshop window is an alarm clock pledged in 1901. Even that has been taken out and put back.
  inn:
    name: the Packhorse
    aliases: [the inn]
    about: Six beds, one guest. The floor slopes so much that the plates have a rail.
    finds:
      - There is a candle on the front windowsill, with wax under it in nine years of layers.
  tower:
    name: the clock room
    aliases: [the tower]
    about: >-
      Eighty-one steps up, and cleaner than most dairies. A slot beside the dial looks straight
      down on where the pit yard was.
    finds:
      - The winder's log is on a nail by the clock. It is perfect, but for one leaf cut out of September 1902.
      - The hands of the clock are set by a key, and the square that takes it has been wrenched, once, hard.
  mere:
    name: the mere
    aliases: [the pit]
    about: >-
      Four acres of flat green brine where the salt pit used to be. The top of the winding wheel
      stands out of it, furred white.
    finds:
      - A bell rope runs down into the water from the winding wheel. It is still neatly hitched.
  court:
    name: Chester Assizes
    about: Oak, damp overcoats, and a clock that you could have done something with.
    hidden: true
  lodgings:
    name: your lodgings
    about: Two rooms in Lewisham, where you are at home about one night in nine.
    hidden: true

objects:
  chronometer:
    name: the Bishop
    aliases: [chronometer]
    about: >-
      Office chronometer No. 9, set at Greenwich on Monday. It is called the Bishop because it is
      never wrong and has to be carried everywhere.
    essential: true
    facts: {keeps: Greenwich time}
  certificate:
    name: certificate
    aliases: [Form 12]
    about: >-
      Form 12. “I find the error to have arisen (a) by nature, (b) by hand.” There are two ruled
      lines for remarks. No court has ever gone behind one.
    essential: true
  complaint:
    name: complaint
    about: >-
      A page from an exercise book, signed “A Ratepayer”. There is some long division on the back,
      all correct.
  clock:
    name: parish clock
    about: An iron turret movement of 1838, the size of a hay cart, and beautifully kept.
    at: tower
    fixed: true
    facts: {built: "1838"}
  watch:
    name: pumpman's watch
    aliases: [Sam's watch]
    about: A cheap steel watch, crusted with salt. The hands have rusted to the dial.
    hidden: true
    essential: true
    facts: {stopped at: six minutes to twelve}
  parcel:
    name: parcel
    about: Socks, tobacco and a seed cake, addressed to a number at Knutsford gaol.
    at: tower
    hidden: true
    fixed: true
  pike: {name: stuffed pike, at: inn, fixed: true}

lore:
  - Nine years ago, on the last night of September, water broke into the Marlwich salt pit and drowned nineteen men.
  - The pit was insured until midnight that night, by the parish clock. The owners had not paid to renew.
  - The Provident Mutual pays each of the nineteen households twelve shillings a week. The town has little else.
  - Every clock and watch in Marlwich is eleven minutes behind Greenwich, and everyone says it was always so.

dilemmas:
  hours:
    question: Whose time does the Inspector keep in Marlwich?
    role: soft
    residue: light
    ending: none
    about: [oddie]
    paths:
      town_time:
        choice: Put your own watch back eleven minutes
        consequence: >-
          By breakfast it is known that you have gone over to Marlwich time. The baker, who has never
          seen you before, asks after your chest.
        overlays: {oddie: {manner: confiding}}
      true_time:
        choice: Tell her that you keep the right time, even at supper
        consequence: >-
          By breakfast it is known that you are sticking to Greenwich. All along the street the
          blinds come down, a little ahead of you.
        overlays: {oddie: {manner: correct and cold}}
  child:
    question: Is Tib told the truth about the night of the flood?
    role: soft
    residue: heavy
    ending: none   # the endings answer it themselves, in beats with `requires`
    about: [tib, dorcas]
    paths:
      tell:
        choice: “You counted right.”
        consequence: >-
          Tib knows what her mother did, and she had it from you. You have always thought that
          people were the better for the right time.
        overlays: {tib: {manner: "white and quiet, and will not look at her mother"}}
      spare:
        choice: “You were five. You dreamed it.”
        consequence: >-
          Tib has taken your word for it, as people do. It has taken you thirty years to get a word
          as good as that.
        overlays: {tib: {manner: "polite, and no longer sure of anything"}}
  finding:
    question: What does the Inspector certify?
    role: hard
    ending: high
    about: [lisle, amos]
    paths:
      nature:
        choice: Write “by nature”. The widows keep their money, and Amos Rudge his cell
        consequence: You have signed a false certificate.
      hand:
        choice: Write “by hand”. Amos Rudge goes free, and the money stops
        consequence: You have signed a true certificate.
      remarks:
        choice: Lay Sam Oddie's watch on the table, though she trusted you with it
        consequence: You have told more than you were asked.
        requires: [town_time]

schedule:
  - id: telegram
    after_beat: confession
    awareness: heard
    urgency: medium
    text: >-
      A telegram from the Office catches up with you: PROVIDENT PRESSING. SIGN MARLWICH TOMORROW.
      PROCEED CREWE, PIGEONS.

options:
  - id: raised_hand
    says: [attack, punch, strangle]
    when_player: attacks anyone, or tries to hurt, tie up or kill them
    again: true
    summary: >-
      You get as far as shifting your weight. But you have spent thirty years carrying something that
      must not be jolted, and the arm will not do it. It goes up, considers, and straightens your hat.
      Nobody says anything, which in this county is a way of having noticed.

beats:
  - id: arrival
    at: station
    with: [porter]
    tags: ["music:arrival"]
    summary: >-
      The 4.20 reaches Marlwich at 4.20, and the porter tells you it is early. It is always early,
      he says; they have written to the company. He reaches for the box, and you explain that
      nobody carries the Bishop but you.
    effects:
      - {open_loop: "Why is Marlwich eleven minutes slow?", id: why-slow, importance: high}
      - {open_loop: "Who wrote the complaint?", id: who-wrote}
  - id: assessor
    with: [lisle]
    summary: >-
      One other passenger gets down, and offers you a peppermint. “Lisle, of the Provident Mutual.
      We insured the salt pit here, until midnight on a certain night, by the parish clock. The
      water came in at two minutes to. Nineteen men, nineteen pensions, nine years.” He folds the
      paper shut. “I don't say a word against it. I only say that I have never in my life been so
      unlucky by two minutes.”
    advances: finding
    options:
      - id: fern
        choice: Look behind the fern
        with: [porter]
        summary: >-
          Somebody has hung a fern in front of the railway's clock. You lift a frond, and the clock is
          perfectly right. The porter looks away down the line, as one might if a stranger opened the
          wrong door. He says that the fern does well there.
      - id: expects
        choice: Ask Mr Lisle what he expects you to find
        with: [lisle]
        summary: >-
          “Oh, nothing. I come every October, and find it myself. I have had a surveyor down, and a
          man from Cambridge. But one couldn't send for an Inspector, you see; it has to be a
          resident. And now, after nine years, somebody has.” He looks up the road with real
          tenderness. “I should so like to know who.”

  - id: dial
    choice: Walk up into the town
    at: square
    summary: >-
      In the market square you open the box and wait for the church to strike five. It strikes at
      eleven minutes past, to the second. The chemist's clock agrees with it, and so does every
      watch in the pawnshop window. You have met a great many slow clocks, and they all get slower.
      This one is keeping perfect time, from a distance.
  - id: always
    with: [tib]
    summary: >-
      “Always been that way,” says the chemist, before you ask. “Slow in my father's day.” The
      constable says that it has always been that way, and was slow in his father's day. So does a
      woman with a pram. On the horse trough a girl in a man's jacket is moving her lips along with
      them, slightly ahead.
    options:
      - id: sundial
        choice: Look for a sundial
        summary: >-
          There is one over the church porch, dated 1740, and the evening is just bright enough. It
          agrees with the chemist. You borrow a chair, and find that it has been taken down, turned
          very slightly, and put up again in modern cement. You have known people lie about a clock
          before. You have never known them do it to the sun.
      - id: memorial
        choice: Read the memorial
        summary: >-
          It is granite, and has not yet begun to lean. There are nineteen names, four of them Platt.
          Where you would expect a text from Job it says WHO DIED AT 11.58 P.M., and the figures are
          cut a good deal deeper than the names.
      - id: shown
        choice: Let the girl see the complaint
        if: carrying(complaint)
        with: [tib]
        effects: {move: tib, to: mere}
        summary: >-
          You take it out and read it, with the long division towards the horse trough. The girl goes
          slowly red. “Not here,” she says, without moving her lips at all, and gets down and walks
          away like someone carrying a full basin.

  - id: supper
    choice: See about a bed
    at: inn
    with: [oddie]
    advances: hours
    summary: >-
      Supper at the Packhorse is at seven. Mrs Oddie has laid one place, under a stuffed pike. She
      brings a mutton pie meant for four and then stands holding it, looking at your wrist. “That box
      is government, and can think what it likes,” she says. “But I'd take it kindly if you didn't
      wear that time at my table.”
    options:
      - id: father
        choice: Ask whether it was slow in her father's day
        with: [oddie]
        summary: >-
          “My father was a Runcorn man,” says Mrs Oddie, “and never came here.” She shifts her grip on
          the pie. She can see that this leaves a gap. “But it would have been.”
      - id: admired
        choice: Admire the pike
        with: [oddie, pike]
        summary: >-
          Sam caught it, she says, in the canal, the summer before. Or he was asleep on the bank with
          the line round his boot, and it caught itself. “He could sleep anywhere,” she says fondly;
          and then her face closes, and she asks if you take mustard.

  - id: put_back
    path: town_time
    commits: hours
    after: [supper]
    with: [oddie]
    summary: >-
      It takes a quarter turn of the crown, and feels like going out without a hat. Mrs Oddie sets
      down the pie. Later she sets down herself, and tells you about Sam, who minded the pumps at
      the very bottom of the pit and could whistle two notes at once. The chapel has put up a window
      to him. He was found at his post.
  - id: keepsake
    path: town_time
    with: [oddie, watch]
    tags: ["clue:watch"]
    summary: >-
      At bedtime she stops you on the stairs and puts something into your hand: the pumpman's watch,
      white with salt, stopped at six minutes to twelve. “It was in his waistcoat when they got him
      up, the second winter. I've not shown it to anyone. I thought you might clean it.” You say that
      it will never go again. “No,” she says. “Don't move the hands.”
    effects:
      - {give: watch, to: tolley}
      - {open_loop: "Why has Mrs Oddie hidden her husband's watch?", id: why-hidden}
    options:
      - id: whistled
        choice: Ask what Sam used to whistle
        with: [oddie]
        summary: >-
          “The Lark in the Clear Air”, both parts. She can only do the top one, and she does it there
          on the stairs, with the candle shaking, leaving room for the other.

  - id: keep_time
    path: true_time
    commits: hours
    after: [supper]
    with: [oddie]
    summary: >-
      You say, as pleasantly as it can be said, that there is only the one time. “Then you'll have
      had your supper,” says Mrs Oddie, “for it was at seven,” and she takes the pie away. You dine
      upstairs on Mr Lisle's peppermint.
  - id: vigil
    path: true_time
    summary: >-
      Hunger keeps you awake, and so you see it. Just before the church strikes midnight, a candle
      comes to a window across the way, then another further down. You count nineteen. They burn
      for about a minute and go out together. From habit you have looked at your wrist: nine minutes
      past twelve.
    options:
      - id: landing
        choice: Find out what creaked on the landing
        summary: >-
          There is nobody there. On the mat is a quarter of a mutton pie under a basin, with a note to
          say that it is not supper, supper being over, but an early breakfast, and will be charged as
          such.

  - id: ratepayer
    choice: Start early, by anybody's clock
    at: square
    after: [keepsake, vigil]
    with: [tib]
    summary: >-
      The girl from the horse trough is waiting under the church tower with her school books. {shown:
      “You might have been seen,” she says.} You ask whether she has been a ratepayer long. “It has to
      be a resident that complains, or they can't send you,” she says. “I looked it up. I'm Tib Rudge.
      My dad's the one that ran.”
    effects:
      - {resolve_loop: who-wrote, summary: Tib Rudge wrote it.}
  - id: deserter
    with: [tib]
    advances: finding
    summary: >-
      She gives it to you like a sum. Amos Rudge was deputy, and the deputy stays below until
      midnight. The water came at two minutes to, and forty people saw him standing in the yard with
      his coat on. So he had left his men; so it was manslaughter; so, fifteen years. “He never
      said a word at the trial. And he's never been early for anything, miss. He was late for my
      christening.”
    effects:
      - {reveal: amos}
  - id: twenty_four
    with: [tib]
    advances: child
    summary: >-
      “I was five, and I'd just learned counting, and I used to count the clock. That night I got to
      twelve. Then there was a noise, and people running. Then it started again, so I went on.” She
      shifts her books. “I got to twenty-four. I'd never been so far. Everyone says I dreamed it.”
    effects:
      - {open_loop: "Did midnight strike twice?", id: struck-twice, importance: high}
    options:
      - id: between
        choice: Ask how long it was between the twelves
        with: [tib]
        summary: >-
          “Long enough for my feet to get cold. I was stood on the bed.” She has since tried it, on
          several nights in late September, with the same window open, and makes it between ten and
          twelve minutes. She has the results with her, if you want them.
      - id: jacket
        choice: Ask about the jacket
        with: [tib]
        summary: >-
          “It's the coat he had on. It was evidence, and then they sent it back.” She shows you the
          label, still sewn inside: Exhibit C. “People don't like to see it. So I wear it.”
      - id: carried
        choice: Let her carry the Bishop to the tower door
        with: [tib]
        summary: >-
          It is eleven yards. She takes it in both arms and walks as if the square were iced, and at
          the door she asks whether it is really never wrong. You say that it is wrong by a fifth of a
          second a day, but that you know which way. She thinks that this is much better.

  - id: early
    choice: Go up and see the patient
    at: tower
    requires: [true_time]
    with: [dorcas, parcel]
    summary: >-
      You are expected in the clock room at nine, and so you arrive eleven minutes before anyone is
      ready. A woman is sitting on the floor with a half-tied parcel in her lap, telling the clock,
      in a low, ordinary voice, what the girl got for geography and that the gutter wants seeing
      to. She calls it Amos. You go down a dozen steps and come up again, coughing.
  - id: winder
    choice: Present your credentials
    at: tower
    with: [dorcas, clock]
    summary: >-
      At the top of eighty-one steps stands Tib's mother, Dorcas Rudge, who has wound the parish
      clock for twenty years. She holds the oil can while you roll your sleeves. “It's always been
      that way,” she says. “It was slow in my father's day.” She is the first person in Marlwich to
      say it badly.
  - id: needle
    with: [dorcas, clock]
    tags: ["clue:needle"]
    summary: >-
      It is the best-kept movement you have ever put your head into, and it takes you until afternoon
      to find the place. The pin that lets off the strike has been sheared, and replaced with an inch
      of steel knitting needle. Only one thing shears that pin. Somebody has taken hold of the hands
      and forced them backwards through the hour.
  - id: confession
    with: [dorcas]
    discloses: [put-back]
    tags: ["music:confession"]
    summary: >-
      “It's a number ten,” says Dorcas. “I was doing him a sock.” She puts down the oil can. “I used
      to wait up here, to see him come off shift. It struck twelve, and up he came, and he was
      crossing the yard when the ground went. Nine minutes past. We all knew the insurance was out at
      midnight. Nineteen houses, and not a penny. So I put it back, and it struck again, and down in
      the square I saw them stop running, one after another, and get out their watches.”
    effects:
      - {resolve_loop: why-slow, summary: "Dorcas Rudge put the clock back, so that the men died insured."}
      - {resolve_loop: struck-twice, summary: It did.}
  - id: till_morning
    with: [dorcas]
    text: “It took me one minute to think of it,” she says. “It took me till morning to think of Amos.”
    summary: Dorcas did not see until morning that the new time made her husband a deserter.
    options:
      - id: slot
        choice: Look down through the slot
        with: [dorcas]
        summary: >-
          It is the width of a face, and the stone on each side is polished. From here you could have
          told one man from another by his walk. There is nothing below now but green water, and she
          has put a cushion on the ledge.
      - id: pinned
        choice: Offer to cut her a proper pin
        with: [dorcas, clock]
        summary: >-
          You have the steel in your bag, and it would take ten minutes, and then there would be
          nothing here for anyone to find. You have said it before you notice what it is. “No,” says
          Dorcas. “Thank you. I like to have it where I can see it.”
  - id: asking
    choice: Ask after Amos
    with: [dorcas]
    advances: child
    summary: >-
      By then the whole town had sworn. Amos heard it through at the kitchen table, asked how many
      children it came to, and went to put on a collar for the police. “He's six years still to do,
      and he's started coughing. Write what you have to. I've hoped for you and dreaded you so long
      that I can't tell which it is. Only don't tell Tib it was me. She's got one of us left.”
    effects:
      - {reveal: parcel}
    options:
      - id: posted
        choice: Offer to post his parcel
        with: [dorcas, parcel]
        summary: >-
          It is behind the winding handle, waiting for string. She lets you put your finger on the
          knot. But she will take it to the post herself, she says: it is the one time in the month
          that she gets to say his name to somebody, and have it written down.
      - id: wants
        choice: Ask what Amos wants
        with: [dorcas]
        summary: >-
          She has his last letter in her apron. It says that he is keeping well, that the socks were
          right, and that he hears the eldest Platt has got into the grammar school. He has underlined
          that. “He keeps a list,” she says. “What it's bought.”

  - id: shore
    choice: Get some air
    at: mere
    with: [tib]
    advances: child
    summary: >-
      Where the pit was there is a mere now. You walk out there to be alone, and find Tib throwing
      bits of brick at the top of the winding wheel. She looks at the oil on your cuffs. “You were up
      there six hours. It doesn't take six hours to find nothing.” She has one piece of brick left,
      and keeps hold of it. “Did it strike twice, or didn't it? I'll believe you. You're the
      Inspector.”
    options:
      - id: brick
        choice: Throw a piece of brick yourself
        with: [tib]
        summary: >-
          You miss by a yard. Tib says that you have to allow for its being further than it looks, and
          you try again and ring the wheel like a gong. You both listen until it has quite finished.
          “That's not an answer,” she says.
      - id: suppose
        choice: Ask what she would do if it did
        with: [tib]
        summary: >-
          “Get him out.” And after that? She has not gone on to after that. She supposes that
          everybody will be pleased, once they see they made a mistake. “Mam will,” she says. “She's
          never once said a word against him.”

  - id: told
    path: tell
    commits: child
    after: [shore]
    with: [tib]
    summary: >-
      For a moment she is perfectly happy. Then, because she is top in arithmetic, she goes on to the
      next line. There is one key to the tower, and she knows which nail it hangs on. You watch her
      check it, and check it again, looking for the slip.
  - id: told_after
    path: tell
    with: [tib]
    summary: >-
      “She lets me write the label on his parcel,” Tib says. “For a treat.” She does not go home that
      night. At ten you see Dorcas crossing the square with a lantern, and she sees you, and there is
      no need for either of you to say anything.
    effects:
      - {relate: dorcas, to: tolley, trust_level: broken}
    options:
      - id: searched
        choice: Help to look for her
        at: station
        with: [tib, porter]
        summary: >-
          You think where you would have gone, and she is there: on the platform, under the railway's
          clock. She has taken down the fern. You sit at the other end of the bench, and the two of
          you watch it be right until she falls asleep, and the porter brings a mailbag to put over
          her.

  - id: spared
    path: spare
    commits: child
    after: [shore]
    with: [tib]
    summary: >-
      You use your certificate voice. You say that a bell will often echo off wet ground, and that a
      child half asleep might easily count it over. It is the first false thing you have ever said
      about a clock, and you are dismayed at how well you do it.
  - id: spared_after
    path: spare
    with: [tib]
    summary: >-
      “Then he did run,” Tib says. She puts the piece of brick back where she found it. She thanks
      you for coming all this way, and is sorry to have wasted the Office's time. When she has gone
      you find her father's jacket on the bank, folded, with the cuffs turned down.
    effects:
      - {relate: dorcas, to: tolley, trust_level: grateful}
    options:
      - id: stone
        choice: Put a stone on the jacket, against the wind
        summary: >-
          It takes you some time to choose one. There is a stub of pencil in the top pocket, and a
          table of results in a round hand, headed Feet. You put them back.

  - id: sum
    choice: Go back to the Packhorse
    at: inn
    after: [told_after, spared_after]
    summary: >-
      You sit up late at the Packhorse, with the Bishop ticking on the washstand, and work it out on
      the back of the telegram. Nineteen houses at twelve shillings a week. One man, six years, a
      cough. You can't get them into the same units.
    options:
      - id: regulations
        choice: Look it up in the Regulations
        summary: >-
          There are two hundred and six, and you helped to draft the ones on ladders. Regulation 88
          says that an inspector shall have no regard to consequences. You remember thinking, at the
          time, that it was nicely put.
      - id: wound
        choice: Wind the Bishop
        with: [chronometer]
        summary: >-
          Seven and a half turns, as on every night for thirty years. It has been to Berwick and
          Penzance with you, and told the truth in both, and it strikes you for the first time that
          nobody has ever asked it anything difficult.
  - id: cleaning
    choice: Find your hands something to do
    at: inn
    requires: [town_time]
    with: [watch]
    tags: ["clue:pumps"]
    summary: >-
      To quiet your hands you clean the pumpman's watch, and halfway through you stop. Every watch in
      Marlwich was put back but this one. It says six minutes to twelve, and it means it: the water
      was in the pit before midnight, and the Provident was liable all along. Nobody need have lied.
      And Sam Oddie had a bell rope beside him that would have fetched up every man in ten minutes,
      and he did not pull it.
  - id: bottle
    requires: [town_time]
    with: [oddie]
    discloses: [packed]
    summary: >-
      Mrs Oddie is in the doorway with your hot brick. “He took a drop down with him, for the damp,”
      she says. “I packed it.” She has had seven years to work out the rest. “They'd have his window
      out of the chapel. I only wanted one other person to know. You'll give it me back in the
      morning, won't you? You put your watch back for me.”
    effects:
      - {resolve_loop: why-hidden, summary: "It shows that the water came before midnight, and that Sam slept."}
    options:
      - id: promised
        choice: Promise her that she shall have it back
        if: not hedged
        with: [oddie]
        summary: >-
          “In the morning,” you say. She nods, and puts the brick in the bed, and turns down the sheet
          for you as if you were family.
      - id: hedged
        choice: Tell her that you cannot promise
        if: not promised
        with: [oddie]
        summary: >-
          She stands holding the brick until it must be burning her. “No,” she says. “I knew what you
          were when I gave it you.” Then she puts it in the bed, because it is hot and there is no
          sense in wasting it.

  - id: table
    choice: Put out the candle
    at: station
    stay: true
    with: [lisle, certificate]
    advances: finding
    tags: ["music:decision"]
    summary: >-
      In the morning Mr Lisle has borrowed the waiting room and filled the inkwell. “If the error
      arose by nature, I close the file for good,” he says. “If by hand, the pensions stop on Friday,
      and I suppose that poor fellow Rudge comes home.” Outside, a good part of Marlwich has found
      that it needs to be on the platform. You count eleven children in boots that the Provident
      paid for. You lay out the certificate.
    options:
      - id: his_view
        choice: Ask Mr Lisle what he would write
        with: [lisle]
        summary: >-
          “I? I should write the truth, and go home, and be unable to eat.” He squares the blotter. “I
          had a boy of my own, you know, who was good at sums. That is not an argument. I only find
          that I keep mentioning it.”
      - id: mercy
        choice: Ask whether the Provident might pay regardless
        with: [lisle]
        summary: >-
          He has asked. He put it to the Board in 1907, as a supposition, and they were very much
          moved, and had it minuted that they were. He offers you the last peppermint.

  - id: by_nature
    path: nature
    commits: finding
    after: [table]
    stay: true
    with: [lisle]
    summary: >-
      It looks just like the other four thousand. Mr Lisle reads it twice. “Slow in their fathers'
      day, I expect,” he says, and you say that you understand it was. He blots it for you. Nobody
      cheers on the platform, since nothing has happened, but when you reach your compartment there
      is a mutton pie on the seat.
    effects:
      - {give: certificate, to: lisle}
  - id: nature_told
    choice: Take your seat
    path: nature
    requires: [tell]
    stay: true
    with: [tib]
    summary: >-
      Tib walks beside the train as it starts. “You know, and you wrote that.” You say yes. She looks
      back at the children, and you see her count them, and divide her father by it, and get the
      answer that he got. She stops walking well before the end of the platform.
  - id: nature_spared
    choice: Take your seat
    path: nature
    requires: [spare]
    stay: true
    with: [tib, dorcas]
    summary: >-
      Tib has come with her mother, and holds her arm. A commercial traveller, getting down, remarks
      that the church is slow. “It's always been that way,” Tib tells him. “It was slow in my
      grandfather's day.”
  - id: marlwich_time
    choice: Go on to Crewe
    path: nature
    with: [chronometer]
    tags: ["achievement:marlwich-time"]
    ending: {id: marlwich-time, title: Marlwich Time}
    summary: >-
      The Provident pays for another thirty-one years. It buys boots, and two scholarships, and in the
      end a doctor. {wants: You suppose that they go on the list.} Amos Rudge dies in the infirmary at
      Knutsford with fourteen months to go, and Dorcas sends you the notice, with no letter. The
      chaplain has put twenty past four in the morning. She has crossed that out, and written nine
      minutes past.
    effects:
      - {set: amos, alive: false}

  - id: by_hand
    path: hand
    commits: finding
    after: [table]
    at: tower
    stay: true
    with: [dorcas, clock]
    summary: >-
      Mr Lisle has waited nine years for it, and looks as if he had been handed something wet. He asks
      whose hand. You say that the form does not inquire. Then you walk back through the crowd, which
      opens for you, and climb the eighty-one steps, because the Act requires an inspector to leave a
      clock correct. Dorcas holds the lamp. {pinned: You cut the pin after all, and she puts the
      needle in her apron.}
    effects:
      - {give: certificate, to: lisle}
  - id: winter
    path: hand
    summary: >-
      The pensions stop on Friday. By Christmas seven of the nineteen houses are empty, and the two
      youngest Platts are in the Union at Northwich, on different sides of the wall. You know this
      because somebody posts you the parish magazine, every month, for the rest of your life.
  - id: hand_told
    choice: Watch the newspapers
    path: hand
    requires: [tell]
    at: station
    stay: true
    with: [tib, dorcas]
    summary: >-
      The pardon takes until February, and you make it your business to be changing trains. Tib has
      been living at the schoolmistress's. She stands at one end of the platform and her mother at
      the other, so that he will have to choose which way to walk.
  - id: hand_spared
    choice: Watch the newspapers
    path: hand
    requires: [spare]
    at: station
    stay: true
    with: [tib]
    summary: >-
      The pardon takes until February, and you make it your business to be changing trains. Tib had
      the truth from a newspaper. “Wet ground,” she says to you, and nothing else. She has been back to
      the mere for the jacket, and it is so stiff with salt that she can hardly bend her arms.
  - id: right_time
    choice: Wait for the train
    path: hand
    at: station
    with: [amos, tib]
    tags: ["achievement:the-right-time"]
    ending: {id: the-right-time, title: The Right Time}
    summary: >-
      Amos Rudge gets down, a small grey man with a parcel, and stands where he is. He looks at the
      boarded shops. “Nine years I had that paid up,” he says. “Who asked you?” Then his daughter hits
      him at a run, and he puts down the parcel, and over her head he goes on looking at you while he
      holds her. {sundial: Somebody has already been at the sundial.} The church strikes the hour. You
      do not need to open the box.

  - id: by_remarks
    path: remarks
    commits: finding
    after: [table]
    stay: true
    with: [lisle, watch]
    summary: >-
      You write “by hand”, and then for the first time in your career you use the two lines for
      remarks. Mr Lisle studies the watch through his glass for a long while. “Six minutes to,” he
      says. “So we were liable in any case. And Rudge served out his shift, and was never rung for.”
      He looks up. “This will have to be read out in court, you know. The part about the pumpman.”
    effects:
      - {give: watch, to: lisle}
      - {give: certificate, to: lisle}
  - id: read_out
    path: remarks
    summary: >-
      It is read out. Amos Rudge is pardoned and eighteen pensions are confirmed; the nineteenth is
      forfeit, for negligence. Dorcas gets six months, and is said to have slept through most of it.
      Marlwich learns that it kept faith for nine years for nothing, and that one woman could have
      said so for seven. The chapel window goes the same night.
  - id: remarks_told
    choice: See what the post brings
    path: remarks
    requires: [tell]
    at: lodgings
    summary: >-
      Tib writes to you, in ink. Her father is home and is late for everything. She has not been to
      see her mother, and does not know that she will, but she has sent a parcel. She did the label
      herself. {carried: In a postscript she asks what examinations one has to pass, to be an
      Inspector.}
  - id: remarks_spared
    choice: Sit out the hearing
    path: remarks
    requires: [spare]
    at: court
    with: [tib]
    summary: >-
      Tib hears it all from the public gallery, with strangers on both sides. Afterwards you get a
      page from an exercise book, unsigned. On it are the numbers from one to twenty-four. {carried:
      Underneath it says, “Now I know which way.”}
  - id: nineteenth
    choice: Make one more call
    path: remarks
    at: inn
    with: [oddie]
    tags: ["achievement:the-nineteenth-house"]
    ending: {id: the-nineteenth-house, title: The Nineteenth House}
    summary: >-
      In the spring the court releases the watch, and you take it back yourself. The Packhorse has
      boards for glass. Mrs Oddie looks at what you have brought, and at you, and you wait to be told
      what you are. {promised: “You said the morning,” | “I said the morning,”} she says. Behind her
      the kitchen clock, alone in Marlwich, is still eleven minutes slow. By that clock it is not
      quite seven, and after a while she goes and lays one place. {whistled: You can hear her through
      the hatch, doing the top part.}
    effects:
      - {give: watch, to: oddie}

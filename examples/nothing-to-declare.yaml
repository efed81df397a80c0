# A story file round an ink script. The script is the plot. This is the world that its tags name,
# which is what the narrator knows when a player types something of their own.
title: Nothing to Declare
script: nothing-to-declare.ink
player: orlo
typed_choices: take
voice: >-
  Second person, present tense. A small country in the mountains, some time ago. Deadpan and fond;
  nobody says what they feel if a regulation will do instead.
content:
  guidance: Suitable for all ages. Nobody says what was smuggled, and no contraband is ever found.

state:
  guesses: {max: 3, show: Guesses left}

# Open at every one of the script's choices, which stand as they were once it has been told.
options:
  - id: force
    says: [attack, punch, strangle]
    when_player: attacks anyone, or tries to hurt, tie up or kill them
    again: true
    summary: >-
      The use of force requires Form 30, in advance, and Form 30 has been packed. You stand for a moment
      with your hand raised, and then, since it is up there, you salute. Nobody is any the worse.

characters:
  orlo:
    name: Sergeant Orlo
    aliases: [Orlo, the Sergeant]
    about: Sixty, and pressed. You have never taken a bribe, a holiday or a hint.
    at: bridge
    carries: [stamp]
    goals: [Find out what Mrs Zelenka has been smuggling]
    # `knows` and `finds` are what free play can turn up. An `if` may name the script's lists and labels.
    knows:
      - text: Whatever it is, you have weighed it and written it down. The ledgers are in the hut.
        if: clues hasnt shapes and not caught
  zelenka:
    name: Mrs Zelenka
    aliases: [Zelenka, the widow]
    about: >-
      A mason's widow in a black hat, with the forearms of a much larger woman. She answers every
      question truthfully, and it has never helped.
    at: bridge
    knows:
      - text: “You have never once asked me about home, Sergeant,” she says. “Only about straw.”
        if: not talk.home and not caught
      - “The stone weighs eleven kilos,” she says. “It is about what a person can carry.”
    secrets:
      - id: house
        text: She has carried her old house over the border, one stone every Thursday, and rebuilt it.
        cover: She says that she has nothing to declare.
  pim:
    name: Pim
    aliases: [the cadet]
    about: The last cadet that the Customs will ever have. The cap was ordered for him to grow into.
    at: bridge
    knows:
      - text: “I had the bicycle out on Sunday, Sergeant,” says Pim. “You'll never guess where I went.”
        if: not cadet.ride and not caught

locations:
  bridge:
    name: Sarn Bridge
    about: One arch, one lamp, and a white line across the middle.
    exits: [hut]
    finds:
      - The barrow has worn a groove across the bridge, and it is just as deep going as coming.
      - text: There are marks on the underside of the stone. You would need the lantern from the hut.
        if: barrow.stone and not carrying(lantern) and clues hasnt nine_years
  hut:
    name: the customs hut
    about: A stove, a hatch, a chair, and a pale square on the wall where the President was.
    finds:
      - text: The ledgers have a column for the stone. You have filled it in 3,000 times, and never read it.
        if: clues hasnt shapes

objects:
  pole:
    name: striped pole
    about: Red and white, and still a little tacky.
    at: bridge
    fixed: true
  barrow:
    name: barrow
    aliases: [wheelbarrow]
    about: Full of straw. You know it better than you know your own face.
    at: bridge
    fixed: true
  stone:
    name: stone
    about: Grey and round. She says that it is for chocking the wheel.
    at: barrow
    fixed: true
  ledgers:
    name: ledgers
    about: Thirty-one of them, one for each year.
    at: hut
    fixed: true
  lantern:
    name: lantern
    about: Service pattern, for looking under things.
    at: hut
  cup:
    name: blue cup
    about: It is not on the inventory. You bought it yourself, in the second year.
    at: hut
  stamp:
    name: rubber stamp
    about: It says ADMITTED, backwards.
    essential: true

# What each `# effect:` tag in the script does to the world.
effects:
  take_lantern: {give: lantern, to: orlo}
  give_cup: {give: cup, to: zelenka}
  confess: {disclose: house}
  drop_stone: {lose: stone}
  open_border:
    - {event: The border was abolished at midnight}

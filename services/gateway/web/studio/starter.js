// What the editor holds when a story is begun from nothing.

export const STARTER = `title: The Last Lamp
opening: The storm has put out every light on the coast but yours.
typed_choices: take  # a player who types what a choice means takes it

characters:
  keeper:
    name: Maren
    about: You keep the light.
    at: gallery
    carries: [oil]
  stranger:
    name: the stranger
    about: Soaked to the skin.
    at: door
locations:
  gallery:
    name: the lamp room
    exits: [door]
  door:
    name: the sea door
objects:
  oil:
    name: can of oil
player: keeper

# State is what the story keeps count of. The player sees whatever has \`show\`.
state:
  flame:
    start: 1
    max: 3
    show: Flame

# A dilemma is a question, and each of its paths is an answer that the player can give.
dilemmas:
  knock:
    question: Does Maren leave the lamp to answer the door?
    role: hard
    paths:
      descend:
        choice: Go down and draw the bolt
      stay:
        choice: Stay with the lamp
        if: flame >= 2

# A beat follows the one above it, unless \`after\` says otherwise.
beats:
  - id: knocking
    summary: The flame is guttering. Ninety steps below, someone begins to knock.
    # Options are things to do before going on. Each is offered once, unless it says \`again\`.
    options:
      - id: trim
        choice: Trim the wick
        do: flame += 1
        summary: The flame steadies.
      - choice: Fill the lamp
        if: trim and flame < 3
        do: flame += 1
        summary: The beam reaches the reef.
  - id: opened
    path: descend
    commits: knock
    at: door
    with: [stranger]
    summary: You haul the stranger in out of the sea. Overhead, the light goes out.
    ending:
      id: one-saved
      title: One Saved
  - id: kept
    path: stay
    commits: knock
    after: [knocking]
    # Braces choose between words. Quote a text that has a colon in it.
    summary: "By dawn {flame == 3: all six | five} boats are home. The knocking stopped at three."
    ending:
      id: light-kept
      title: The Light Kept
`;

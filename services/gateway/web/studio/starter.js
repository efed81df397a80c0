// What the editor holds when a story is begun from nothing.

export const STARTER = `title: The Last Lamp
opening: The storm has put out every light on the coast but yours.

characters:
  keeper: {name: Maren, about: You keep the light., at: gallery, carries: [oil]}
  stranger: {name: the stranger, about: Soaked to the skin., at: door}
locations:
  gallery: {name: the lamp room, exits: [door]}
  door: {name: the sea door}
objects:
  oil: {name: can of oil}
player: keeper

# A dilemma is a question, and each of its paths is an answer that the player can give.
dilemmas:
  knock:
    question: Does Maren leave the lamp to answer the door?
    role: hard
    paths:
      descend: {choice: Go down and draw the bolt}
      stay: {choice: Stay with the lamp}

# A beat follows the one above it, unless \`after\` says otherwise.
beats:
  - id: knocking
    summary: The flame is guttering. Ninety steps below, someone begins to knock.
  - id: opened
    path: descend
    commits: knock
    at: door
    with: [stranger]
    summary: You haul the stranger in out of the sea. Overhead, the light goes out.
    ending: {id: one-saved, title: One Saved}
  - id: kept
    path: stay
    commits: knock
    after: [knocking]
    summary: You feed the flame until dawn, and six boats come home. The knocking stopped at three.
    ending: {id: six-boats, title: Six Boats}
`;

# For each diagnostic, a story that gets it, and what its author is told.
FW002:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait, shivering}
  says: |-
    story.yaml:3: error FW002: in beat "dock", a comma cuts "shivering" off from the text before it.
      Put the whole text in quotes.
FW003:
  file: story.yaml
  story: |
    title: Ferry
    lore: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
  says: |-
    story.yaml:2: error FW003: the file is nested more than 50 deep.
      Split the story, or remove what it does not need.
FW004:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    opening: Rain.
  says: |-
    story.yaml:3: error FW004: "opening" is given twice; the first is on line 2.
      Keep one of the two.
FW005:
  file: story.yaml
  story: |
    title: Ferry
    opening: "Fog\0"
  says: |-
    story.yaml:2: error FW005: the text holds U+0000, which is not a printable character.
      Remove the character.
FW006:
  file: story.yaml
  story: |
    Once upon a time.
  says: |-
    story.yaml:1: error FW006: the file holds no keys, such as `title` and `beats`.
      Start from `fablewire new`, or give a QuestFoundry graph.
FW101:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - id: dock
  says: |-
    story.yaml:3: error FW101: beat "dock" has no summary.
      Add `summary: ...`.
FW102:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait., kind: interlude}
  says: |-
    story.yaml:3: error FW102: "kind" of beat "dock" must be one of scene, sequel.
      Write one of scene, sequel.
FW103:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait.}
      - {id: dock, summary: You go on waiting.}
  says: |-
    story.yaml:4: error FW103: the beat id "dock" is used twice; the first is on line 3.
      Give one of them another id.
FW104:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: ford, summary: You wade in.}
      - {id: landing, summary: You climb out., after: forde}
  says: |-
    story.yaml:4: error FW104: beat "landing" comes after "forde", but there is no such beat.
      Did you mean "ford"?
FW105:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait., tag: fog}
  says: |-
    story.yaml:3: error FW105: beat "dock" has a key "tag", which means nothing.
      Did you mean "tags"?
FW106:
  file: story.yaml
  story: |
    title: Ferry
    characters: [wren]
    beats:
      - {id: dock, summary: You find a key., effects: {give: key, to: wren}}
  says: |-
    story.yaml:4: error FW106: beat "dock" has an effect that can never apply. "key" names no one object.
      Mend the effect, or remove it.
FW107:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    prompts:
      narator: Be brief.
  says: |-
    story.yaml:4: error FW107: there is no template "narator".
      Did you mean "narrator"?
FW108:
  file: story.yaml
  story: |
    title: Ferry
    characters: [wren, ilse]
    beats:
      - {id: dock, summary: You wait., with: wren}
  says: |-
    story.yaml:2: warning FW108: character "ilse" is in no beat, and nowhere in the world.
      Put it in a beat, give it a place, or remove it.
FW109:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    dilemmas:
      toll:
        paths: {pay: Cross, wade: Cross}
  says: |-
    story.yaml:5: error FW109: paths "pay" and "wade" are both offered as "Cross".
      Reword one, so that a player can tell them apart.
FW110:
  file: story.yaml
  story: |
    title: Ferry
    characters: [ilse]
    dilemmas:
      toll:
        paths:
          pay: {overlays: {ilse: {manner: warm}}}
    beats:
      - {id: purse, summary: You pay., path: pay}
  says: |-
    story.yaml:6: warning FW110: an overlay of "ilse" never applies: no fork grants "pay".
      Use a `set` effect on a beat instead.
FW111:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay, effects: {create: ticket, kind: object}}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: bank, summary: You land., after: [purse, ford], effects: {use_up: ticket}}
  says: |-
    story.yaml:8: error FW111: beat "bank" names "ticket", which may not have been made yet.
      Route: wade
      Make it in an earlier beat that all of these players read.
FW112:
  file: story.yaml
  story: |
    title: Ferry
    opening: You wait at pier #4 until dark.
  says: |-
    story.yaml:2: error FW112: "#4 until dark." would be read as a comment, and left out.
      Put the text in quotes, or two spaces before a comment's #.
FW113:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {max: 9}}
    beats:
      - {id: dock, summary: You count your purse., if: coins = 3}
      - You cross.
  says: |-
    story.yaml:4: error FW113: in the `if` of beat "dock", `coins = 3`: it cannot be read.
      To compare two values, write `==`.
FW114:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {max: 9}}
    beats:
      - {id: dock, summary: You pay., if: coins}
      - You cross.
  says: |-
    story.yaml:4: error FW114: in the `if` of beat "dock", `coins`: `coins` is a number, not true or false.
      Compare it, as in `coins > 0`.
FW115:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - id: dock
        summary: You wait.
        options: [{id: bell, auto: true, again: true, text: A bell rings.}]
      - You cross.
  says: |-
    story.yaml:5: error FW115: option "bell" cannot have both `auto` and `again`.
      Remove one of the two.
FW116:
  file: story.yaml
  story: |
    title: Ferry
    characters: [you]
    beats:
      - {id: dock, summary: You find a purse., effects: {set: you, gold: +5}}
  says: |-
    story.yaml:4: warning FW116: an effect sets "gold" to the text "+5", and adds nothing.
      To count, declare a variable under `state` and use `do`.
FW117:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
      rumour: {paths: [hear]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: deck, summary: You pay., path: pay}
      - {id: gossip, summary: The ferryman talks., path: hear}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: bank, summary: You land., after: [gossip, ford]}
      - {id: inn, summary: You pass it on., requires: hear}
      - You sleep.
  says: |-
    story.yaml:11: warning FW117: beat "inn" requires "hear", which has no rival. So everyone passes, even those who never read its beats.
      Give the path a rival, or set a variable and test that.
FW118:
  file: story.yaml
  story: |
    title: Ferry
    characters: [you]
    objects: [ticket]
    beats:
      - {id: dock, summary: You hand in your ticket., effects: {use_up: ticket}}
  says: |-
    story.yaml:5: warning FW118: beat "dock" uses up "ticket", which no route gives the player.
      Give it to the player in an earlier beat, or with `carries`.
FW120:
  file: story.yaml
  story: |
    title: Ferry
    objects: {locket: {hidden: true, at: dock}}
    locations: [dock]
    opening: Fog.
  says: |-
    story.yaml:2: warning FW120: "locket" is hidden, and nothing ever shows it.
      Put it in a beat's `with` or `at`, or `reveal` it.
FW121:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    prompts:
      lead_in: "{% macro echo() %}{{ echo() }}{% endmacro %}{{ echo() }}"
  says: |-
    story.yaml:4: warning FW121: the template "lead_in" called itself without end, so the built-in one will be used.
      Make it do less, or remove it.
FW122:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    content:
      avoid: gore blood guts bile pus vomit entrails
  says: |-
    story.yaml:4: warning FW122: "gore blood guts bile pus vomit…" in "avoid" is one phrase of 7 words, and blocks none of them alone.
      Put a comma or a new line between the entries.
FW123:
  file: story.yaml
  story: |
    title: Ferry
    locations:
      dock: {about: A trapdoor leads to the vault.}
      vault: {hidden: true}
    beats:
      - {summary: You wait., at: dock}
      - {summary: You climb down., at: vault}
  says: |-
    story.yaml:3: warning FW123: "vault" is hidden, but is named in the description of "dock", which is not.
      Reword it, and let the beat that shows the thing tell of it.
FW127:
  file: story.yaml
  story: |
    title: Ferry
    opening: Fog.
    lore: [The ferry runs by day, and never by night]
  says: |-
    story.yaml:3: warning FW127: a comma makes "The ferry runs by day" and "and never by night" two items.
      Put quotes round each item, so that it is clear where it ends.
FW201:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait., after: bank}
      - {id: bank, summary: You land.}
  says: |-
    story.yaml:3: error FW201: these beats form a cycle, each coming after the one before: dock → bank → dock.
      Remove one of these links from `after`.
FW202:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
      dice: {paths: [bet, fold]}
    beats:
      - {id: deck, summary: You win., path: [pay, bet]}
  says: |-
    story.yaml:6: error FW202: beat "deck" is on paths of different dilemmas: "pay" and "bet".
      Keep one dilemma in `path`, and put the other in `requires`.
FW203:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade}
  says: |-
    story.yaml:3: error FW203: path "wade" has no beat that a player can reach: "ford".
      Say which beat it comes `after`. Unless told, it follows the one above it.
FW204:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: []}
  says: |-
    story.yaml:5: error FW204: the story opens on a fork: no beat comes before "purse" and "ford", where "toll" is decided.
      Add a beat before the fork, and put each branch after it.
FW205:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
      dice:
        paths: {bet: {requires: pay}, fold: {requires: pay}}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: inn, summary: Dice rattle., after: [purse, ford]}
      - {id: wager, summary: You bet., path: bet}
      - {id: bed, summary: You turn in., path: fold, after: inn}
  says: |-
    story.yaml:4: error FW205: after beat "inn", a player can find no path of "dice" open.
      Route: wade
      Add a path with no `requires`, or loosen one.
FW206:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., after: dock}
      - {id: ford, summary: You wade in., after: dock}
  says: |-
    story.yaml:4: error FW206: beat "purse" is an ending, as nothing comes after it, but a player who reads it also reads the ending "ford".
      Lead the first on to another beat, or give each its own path.
FW207:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: bank, summary: You land dry., after: [purse, ford], requires: pay}
  says: |-
    story.yaml:7: error FW207: a player can get as far as beat "ford" and never reach an ending.
      Route: wade
      Add a beat that follows it for these players.
FW208:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock, same_scene_as: purse}
  says: |-
    story.yaml:7: error FW208: beats "purse" and "ford" share a scene, but are on rival paths: nobody reads both.
      Take one of the beats out of the scene.
FW210:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: both, summary: Wet and poor., after: [purse, ford], requires: [pay, wade]}
      - {id: bank, summary: You land.}
  says: |-
    story.yaml:8: warning FW210: no player reads beat "both", so it is left out: nobody who comes to it has taken "pay" and "wade".
      Check its `after`, `path` and `requires`.
FW211:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {role: hard, paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock}
      - {id: bank, summary: You land., after: [purse, ford]}
  says: |-
    story.yaml:3: warning FW211: dilemma "toll" is hard, but its paths rejoin at "bank".
      Make its role soft, or keep its paths apart.
FW212:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {role: soft, paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: dock}
  says: |-
    story.yaml:3: warning FW212: dilemma "toll" is soft, but its paths never rejoin.
      Make its role hard, or add a beat after both paths.
FW213:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: purse, summary: You pay., path: pay, commits: toll}
      - {id: ford, summary: You wade in., path: wade, after: dock}
  says: |-
    story.yaml:3: warning FW213: a player can take path "wade" and read no beat that commits it.
      Mark one beat on each path with `commits`.
FW214:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: dock, summary: You wait.}
      - {id: river, summary: You cross.}
      - {id: bank, choice: Land, summary: You land., same_scene_as: dock}
  says: |-
    story.yaml:5: warning FW214: beats "dock" and "bank" are meant to share a scene, but stay apart: other beats or a choice lie between them.
      Put them next to each other, on the same routes.
FW215:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - {id: run, summary: You run., kind: scene}
      - {id: jump, summary: You jump., kind: scene}
      - {id: swim, summary: You swim., kind: scene}
  says: |-
    story.yaml:3: warning FW215: scenes run on with no sequel to reflect on them: "run", "jump" and "swim".
      Add a beat of the other kind, or polish with a model.
FW216:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      toll: {paths: [pay, wade]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: queue, summary: You queue., requires: pay}
      - {id: purse, summary: You pay., path: pay}
      - {id: ford, summary: You wade in., path: wade, after: queue}
  says: |-
    story.yaml:6: warning FW216: beat "queue" requires "pay" before its fork, so the player is made to choose here.
      Move the beat after the fork, unless that is what you want.
FW301:
  file: story.yaml
  story: |
    title: Ferry
    dilemmas:
      a: {ending: high, paths: [a1, a2]}
      b: {ending: high, paths: [b1, b2]}
      c: {ending: high, paths: [c1, c2]}
      d: {ending: high, paths: [d1, d2]}
    beats:
      - {id: dock, summary: You wait.}
      - {id: a1, summary: So., path: a1, after: [dock]}
      - {id: a2, summary: So., path: a2, after: [dock]}
      - {id: b1, summary: So., path: b1, after: [a1, a2]}
      - {id: b2, summary: So., path: b2, after: [a1, a2]}
      - {id: c1, summary: So., path: c1, after: [b1, b2]}
      - {id: c2, summary: So., path: c2, after: [b1, b2]}
      - {id: d1, summary: So., path: d1, after: [c1, c2]}
      - {id: d2, summary: So., path: d2, after: [c1, c2]}
      - {id: trial, summary: All is weighed., after: [d1, d2]}
  says: |-
    story.yaml:17: error FW301: the passage at "trial" is a structural split: it would have to answer 4 dilemmas at once, "a", "b", "c" and "d".
      Spread them over several passages. To keep it whole, add `splits: {trial: accept}` or use --accept-splits.
FW501:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {start: 3, max: 9}}
    beats:
      - id: dock
        summary: The fare is two coins.
        until: coins >= 2
        options: [{choice: Buy a pie, do: coins -= 2}]
      - {id: deck, choice: Board, summary: You cross.}
  says: |-
    story.yaml:4: error FW501: a player can be stuck at beat "dock", with coins = 1. "Board" needs `coins >= 2`.
      Route: Buy a pie
      Loosen a condition, or add an option that is always open here.
FW502:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {start: 3, max: 9}}
    beats:
      - id: dock
        summary: You wait.
        options: [{id: cabin, choice: Hire a cabin, if: coins > 5}]
      - You cross.
  says: |-
    story.yaml:6: warning FW502: no player can take option "cabin": it is never open with `coins > 5`.
      Loosen its `if`, or remove it.
FW503:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {start: 3, max: 9}}
    beats:
      - {id: dock, summary: "Your purse is {coins > 5: heavy | light}."}
  says: |-
    story.yaml:4: warning FW503: in beat "dock", `coins > 5` is never true, so some words are never read.
      Check the conditions on the way to it, or remove it.
FW507:
  file: story.ink
  story: |
    - (shore) The tide turns.
    + [Wait] -> shore
  says: |-
    story.ink:1: warning FW507: the story has no ending, so it is checked only for errors.
      Add `-> END` where the story should end, if it should.
FW508:
  file: story.yaml
  story: |
    title: Ferry
    beats:
      - id: dock
        summary: You wait.
        options: [{choice: Listen, again: true, draw: gossip}]
      - You cross.
    decks:
      gossip:
        cards: [{text: The ferryman drinks.}]
  says: |-
    story.yaml:8: warning FW508: deck "gossip" can be drawn from when it has no card to give.
      Route: Listen (rolling 1) → Listen
      Add a card with `again` and no `if`, or shorten a cooldown.
FW510:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {start: 3, max: 9}}
    always_possible: [coins >= 2]
    beats:
      - id: dock
        summary: You wait.
        options: [{choice: Buy a pie, do: coins -= 2}]
      - You cross.
  says: |-
    story.yaml:3: error FW510: `coins >= 2` can be put out of reach for good, with coins = 1.
      Route: Buy a pie
      Add a way back to it, or take away the last step of the route.
FW511:
  file: story.yaml
  story: |
    title: Ferry
    state: {coins: {start: 1, min: -9, max: 9}}
    never: [coins < 0]
    beats:
      - id: dock
        summary: You wait.
        options: [{choice: Buy a pie, do: coins -= 2}]
      - You cross.
  says: |-
    story.yaml:3: error FW511: `coins < 0` can be true, with coins = -1.
      Route: Buy a pie
      Put a condition on the last step of the route.
FW520:
  file: story.ink
  story: |
    VAR key = false
    {key:
      The door opens.
      You step through.
    }
    -> END
  says: |-
    story.ink:3-4: warning FW520: no player can read “The door opens.” or what follows: `key` at line 2 never lets anyone by.
      Loosen the condition, or remove the text.
FW701:
  file: story.ink
  story: |
    * [Knock] The door opens {slowly|at once.
    - -> END
  says: |-
    story.ink:1: error FW701: this `{` is never closed.
      Close it, or write `\{` for a brace that is only text.
FW702:
  file: story.ink
  story: |
    INCLUDE ../shared/tools.ink
  says: |-
    story.ink:1: error FW702: "../shared/tools.ink" is outside the story's folder.
      Move the file in, and give its path from there.
FW703:
  file: story.ink
  story: |
    -> celar
    == cellar
    It is dark. -> END
  says: |-
    story.ink:1: error FW703: there is no knot, stitch or label "celar".
      Did you mean "cellar"?
FW704:
  file: story.ink
  story: |
    VAR lamp = false
    -> lamp
    == lamp
    You light it. -> END
  says: |-
    story.ink:1: error FW704: "lamp" is already the name of a knot, at line 3.
      Rename one of the two.
FW705:
  file: story.ink
  story: |
    -> pay(3)
    == pay(coins, who)
    You give {who} {coins}. -> END
  says: |-
    story.ink:1: error FW705: "pay" takes 2 arguments, but is given 1.
      Give it one for each of its parameters.
FW706:
  file: story.ink
  story: |
    EXTERNAL hour()
    {hour() > 20: It is late.}
  says: |-
    story.ink:2: warning FW706: the value of "hour" is used, but it has no fallback, so play fails here.
      Add `=== function hour(...) ===`, with a `~ return`.
FW707:
  file: story.ink
  story: |
    You knock.
    }
    Nobody comes.
  says: |-
    story.ink:2: warning FW707: ink reads no more of a file after a line that starts with a stray `}`.
      Remove it, or write `\}` if it is only text.

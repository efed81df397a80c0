# Passages for `python -m benchmarks.extraction`. A language model wrote them and their labels.
#
# Each passage is read against its world as given here. A label is a kind of change and its ids:
#   move WHO WHERE    item WHAT WHERE    use_up WHAT    death WHO    new KIND    claim WHO
#   emotion WHO    body WHO    goal WHO    belief WHO    place WHERE    relationship ONE OTHER
#   loop_opened    loop_resolved LOOP    finding CODE
# `new` stands for the id of a new entity, and `nowhere` for a place that the prose does not name.

worlds:
  river:
    player: wren
    entities:
      - {kind: character, id: wren, name: Wren, location_id: dock, goals: [Cross the river by dawn]}
      - {kind: character, id: ilse, name: Ilse Varn, aliases: [the ferrywoman], location_id: dock,
         facts: {eyes: grey}, secrets: [{id: mail, text: She steams open the mail at night.}]}
      - {kind: character, id: bram, name: Bram, location_id: inn}
      - {kind: character, id: odo, name: Old Odo, location_id: mill, alive: false}
      - {kind: location, id: dock, name: the Dock, exits: [inn, mill]}
      - {kind: location, id: inn, name: the Heron Inn, exits: [dock], features: [a stuffed heron]}
      - {kind: location, id: mill, name: the Mill, exits: [dock]}
      - {kind: location, id: abbey, name: the Abbey, exits: [crypt]}
      - {kind: location, id: crypt, name: the Crypt, exits: [abbey]}
      - {kind: object, id: letter, name: sealed letter, place_id: wren}
      - {kind: object, id: tonic, name: tonic, place_id: wren}
      - {kind: object, id: key, name: iron key, place_id: bram}
      - {kind: object, id: lantern, name: lantern, place_id: dock}
    loops: {OL1: "Who cut the ferry rope?", OL2: Find Wren's missing brother}
  station:
    player: tamsin
    entities:
      - {kind: character, id: tamsin, name: Tamsin Okoro, location_id: bridge}
      - {kind: character, id: reyes, name: Captain Reyes, location_id: bridge}
      - {kind: character, id: will, name: Will, location_id: medbay}
      - {kind: character, id: mei, name: 李梅, aliases: [Li Mei], location_id: hold}
      - {kind: location, id: bridge, name: the Bridge}
      - {kind: location, id: medbay, name: the Medbay}
      - {kind: location, id: hold, name: the Cargo Hold, aliases: [货舱]}
      - {kind: location, id: airlock, name: the Airlock, aliases: [气闸]}
      - {kind: object, id: card, name: keycard, place_id: reyes}
      - {kind: object, id: stim, name: stim patch, place_id: will}
      - {kind: object, id: cutter, name: plasma cutter, place_id: hold}
      - {kind: object, id: ration, name: ration bar, place_id: tamsin}
    loops: {OL1: Trace the source of the distress signal}
  manor:
    player: hale
    entities:
      - {kind: character, id: hale, name: Inspector Hale, location_id: hall}
      - {kind: character, id: rose, name: Rose Ashby, location_id: library}
      - {kind: character, id: zoe, name: Zoë, location_id: kitchen}
      - {kind: character, id: pym, name: Mr. Pym, aliases: [the butler], location_id: hall}
      - {kind: location, id: hall, name: the Great Hall}
      - {kind: location, id: library, name: the Library}
      - {kind: location, id: kitchen, name: the Kitchen}
      - {kind: location, id: garden, name: the Walled Garden}
      - {kind: object, id: diary, name: diary, place_id: library}
      - {kind: object, id: revolver, name: revolver, place_id: hale}
      - {kind: object, id: ring, name: signet ring, place_id: pym}
      - {kind: object, id: brandy, name: brandy, place_id: library}
    loops: {OL1: "Who poisoned Lord Ashby?", OL2: Recover the stolen necklace}

passages:
  # Second person, present tense
  - world: river
    text: The planks are slick with frost. You lift the lantern from its hook and follow the towpath to the mill.
    expect: [item lantern wren, move wren mill]
  - world: river
    text: You uncork the tonic and drink it in one swallow. It tastes of tar and aniseed.
    expect: [use_up tonic]
  - world: river
    text: There is nothing else for it. You hand Ilse the sealed letter, and she tucks it into her coat.
    expect: [item letter ilse]
  - world: river
    text: Warmth and pipe smoke roll over you as you push into the Heron Inn. Nobody looks up.
    expect: [move wren inn]
  - world: river
    text: You could leave the letter here and walk to the inn, and no one would ever know. You do neither.
    expect: []
  - world: river
    text: Your fingers are so numb that the letter slides out of them and lands on the planks.
    expect: [item letter dock, body wren]
  - world: river
    text: Ilse pushes past you and stamps off to the inn. You stay where you are, watching the water.
    expect: [move ilse inn]
  - world: river
    text: You take a breath, take stock, and take the measure of the woman in front of you.
    expect: []
  - world: river
    text: Half buried in the mud is a small brass compass. You pick it up and wipe the glass with your thumb.
    expect: [new object, item new wren]
  - world: river
    text: '"The ferry has not run since Tuesday," Ilse says. She spits into the river. "Bram took the oars."'
    expect: [claim ilse]
  - world: river
    text: The frayed end of the ferry rope is in Bram's pocket, with the knife that cut it. So it was he.
    expect: [loop_resolved OL1]
  - world: river
    text: Something large moves beneath the dock, and a row of bubbles trails away upstream. What is down there?
    expect: [loop_opened]
  - world: river
    text: You set the tonic down on a bollard, pick up the lantern, and head for the inn.
    expect: [item tonic dock, item lantern wren]
  - world: river
    text: Fog has swallowed the dock. The gulls are silent, and the whole place feels like a held breath.
    expect: [place dock]
  # Third person, past tense
  - world: river
    text: Bram came down to the dock a little after midnight. He gave Wren the iron key without a word.
    expect: [move bram dock, item key wren]
  - world: river
    text: Wren had meant to give the letter to Ilse, but something in the ferrywoman's face stopped her.
    expect: []
  - world: river
    text: The bolt took Bram under the ribs. He sat down heavily, looked surprised, and was dead before Wren reached him.
    expect: [death bram]
  - world: river
    text: Ilse slipped on the weed and went under. They dragged the river until morning. Ilse was dead.
    expect: [death ilse]
  - world: river
    text: Odo walked into the inn and ordered a pint, as he had every night of his life.
    expect: [finding contradiction]
  - world: river
    text: Ilse unlocked the boathouse with the iron key and threw the doors wide.
    expect: [finding item_not_held]
  - world: river
    text: By noon Wren had dried her boots. She walked to the abbey and rang the bell.
    expect: [move wren abbey, finding unreachable_location]
  - world: river
    text: Ilse's brown eyes narrowed against the sleet.
    expect: [finding contradiction]
  - world: river
    text: Bram leaned close. "Ilse steams open the mail every night," he whispered.
    expect: [claim bram, finding unwitnessed_knowledge]
  - world: river
    text: After that night Wren trusted Bram with her life, and he began to think of her as a daughter.
    expect: [relationship bram wren]
  - world: river
    text: Wren gave up all thought of crossing the river by dawn. She would find the miller's widow instead.
    expect: [goal wren]
  - world: river
    text: Years ago Bram had carried the lantern to the mill each evening. Those days were over.
    expect: []
  - world: river
    text: Someone had torn the stuffed heron from the wall of the inn, leaving a pale shape on the plaster.
    expect: [place inn]
  - world: river
    text: Wren and Ilse went up to the mill together. Neither spoke. At the door, Wren dropped the tonic.
    expect: [move wren mill, move ilse mill, item tonic mill]
  - world: river
    text: In her dream Wren burned the letter, and Bram drowned in the millrace. She woke shaking with fear.
    expect: [emotion wren]
  - world: river
    text: A tinker called Maud Pell climbed on to the dock with a pack twice her size.
    expect: [new character, move new dock]
  # Science fiction, with awkward names
  - world: station
    text: Reyes tosses you the keycard. "Deck nine is sealed," she says. "Nobody has been down there in a year."
    expect: [item card tamsin, claim reyes]
  - world: station
    text: Will hurries to the bridge, out of breath, a fresh burn across one cheek.
    expect: [move will bridge, body will]
  - world: station
    text: The hull will hold. The pumps will run. Someone will go to the airlock and see.
    expect: []
  - world: station
    text: Will you take the keycard, or leave it with the captain?
    expect: []
  - world: station
    text: 李梅走进气闸，关上了身后的门。
    expect: [move mei airlock]
  - world: station
    text: Li Mei grabs the plasma cutter and runs to the airlock.
    expect: [item cutter mei, move mei airlock]
  - world: station
    text: Will slaps the stim patch on his own neck. The empty backing flutters to the deck.
    expect: [use_up stim]
  - world: station
    text: You eat the ration bar standing up, eyes on the scope.
    expect: [use_up ration]
  - world: station
    text: The distress signal, it turns out, has been coming from your own cargo hold all along.
    expect: [loop_resolved OL1]
  - world: station
    text: Captain Holt of the Meridian enters the airlock with two marines behind him.
    expect: [new character, move new airlock]
  - world: station
    text: |
      REYES: The reactor is stable for now.
      WILL: I took the keycard from your locker.
      Reyes leaves the bridge.
    expect: [claim reyes, claim will, move reyes nowhere]
  - world: station
    text: If the seal fails, Will dies and the medbay goes with him.
    expect: []
  - world: station
    text: The monitor draws one long green line. Will has stopped breathing, and this time nothing brings him back.
    expect: [death will]
  - world: station
    text: Reyes is furious. She has decided that Will sabotaged the array, and no log will persuade her otherwise.
    expect: [emotion reyes, belief reyes]
  - world: station
    text: Will hands the keycard to Li Mei.
    expect: [finding item_not_held]
  - world: station
    text: Red emergency light floods the bridge. A crack now runs the length of the forward window.
    expect: [place bridge]
  - world: station
    text: Tamsin nearly drops the ration bar. Reyes almost smiles.
    expect: []
  - world: station
    text: Tamsin follows Reyes down to the cargo hold. The lights come on one bank at a time.
    expect: [move tamsin hold, move reyes hold]
  - world: station
    text: Behind the coolant tanks you find a hatch that is on no plan, and beyond it a tiny chapel. You crawl inside.
    expect: [new location, move tamsin new]
  - world: station
    text: Reyes orders Will to go to the airlock and fetch the plasma cutter.
    expect: []
  # A mystery, with British quotation marks and wrapped lines
  - world: manor
    text: |
      Rose took the diary from the shelf and, with a glance at
      the door, slipped out to the walled garden. The rain had
      stopped.
    expect: [item diary rose, move rose garden]
  - world: manor
    text: ‘I never touched the brandy,’ said Rose. ‘Zoë carried it to the kitchen.’
    expect: [claim rose]
  - world: manor
    text: The butler surrendered the signet ring to Hale with very bad grace.
    expect: [item ring hale]
  - world: manor
    text: A rose lay on the library floor. The smoke rose to the ceiling and hung there.
    expect: [place library]
  - world: manor
    text: According to the cook, Zoë went to the garden at ten and came back with muddy shoes.
    expect: []
  - world: manor
    text: Hale drew the revolver and fired twice. Pym fell dead at the foot of the stairs.
    expect: [death pym]
  - world: manor
    text: Zoe, who had been listening at the hatch, crept into the great hall.
    expect: [move zoe hall]
  - world: manor
    text: The diary was burned by Rose that same evening, page by page, until only the clasp was left.
    expect: [use_up diary]
  - world: manor
    text: Rose's brother went to the kitchen in search of cake.
    expect: [new character, move new kitchen]
  - world: manor
    text: Hale thought that Pym had gone to the garden. He was quite wrong.
    expect: [belief hale]
  - world: manor
    text: The stolen necklace lay at the bottom of the flour bin. Hale fished it out and pocketed it.
    expect: [loop_resolved OL2, new object, item new hale]
  - world: manor
    text: It rained all afternoon, and towards evening the wind went round to the east.
    expect: []
  - world: manor
    text: Rose could have died of shame. Mr. Pym, for his part, was dead tired.
    expect: [emotion rose, body pym]
  - world: manor
    text: Mr. Pym returned to the kitchen. Then he gave the ring to Zoë and went out to the garden.
    expect: [move pym kitchen, item ring zoe, move pym garden]
  - world: manor
    text: Zoë had never liked Rose, but now she hated her.
    expect: [relationship rose zoe]
  - world: manor
    text: Hale put the revolver in his pocket and looked towards the library.
    expect: []
  - world: manor
    text: Rose verließ das Haus und ging in den Walled Garden, ohne sich umzusehen.
    expect: [move rose garden]
  - world: manor
    text: Hale resolved to search the attics before the will was read. Somebody had been sleeping up there, but who?
    expect: [goal hale, loop_opened]
  - world: manor
    text: Pym says that Rose drank the brandy. Hale writes this down.
    expect: [claim pym]
  - world: manor
    text: I left the revolver with Pym and went through to the library, where Rose was waiting.
    expect: [item revolver pym, move hale library]
  - world: manor
    text: Having pocketed the diary, Rose made her way to the kitchen.
    expect: [item diary rose, move rose kitchen]
  - world: manor
    text: Hale watched Zoë cross the yard and enter the walled garden. He did not follow.
    expect: [move zoe garden]

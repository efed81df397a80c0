# Model-written and model-labelled. The thresholds of the suggestions were chosen on these lines.
# Each scene maps its offered choices to lines that mean them. The other lines mean no choice.
# An `other deed` does something else with a person or thing that a choice names.
- situation: A guard blocks the gate of the keep.
  offered:
    Bribe the guard: [pay off the guard, slip him a few coins, offer the sentry money to look the other way, grease his palm]
    Climb the wall: [I scramble over the wall, scale the ramparts, I clamber up the stonework]
    Turn back: [give up and go home, head back the way I came]
  refusal: ["I won't bribe him", no way am I climbing that, I refuse to turn back]
  question: ["how high is the wall?", would the guard take a bribe]
  mention: [the guard looks tired, my brother once fell off a wall]
  other deed: [lean against the wall, wave at the guard]
  unrelated: [whistle a tune, tie my bootlace, eat an apple, look at the sky]
- situation: The reactor alarm is sounding, and Okafor is trapped in the lab.
  offered:
    Shut down the reactor: [kill the power to the core, hit the emergency stop, switch the reactor off]
    Rescue Okafor: [drag Okafor to safety, get Okafor out of there, run to the lab and save her]
    Launch the escape pod: [take off in the escape pod, abandon ship, jump in the lifeboat and eject]
  refusal: ["don't shut it down yet", "I'm not leaving in the pod", I decide against rescuing Okafor]
  question: ["is Okafor still alive?", "what happens if the reactor shuts down?"]
  mention: [the escape pod is ancient, I remember when Okafor built this reactor]
  other deed: [take the reactor's temperature, paint my name on the escape pod]
  unrelated: [check my watch, drink some coffee, scream, put on my gloves]
- situation: The widow pours tea, and waits.
  offered:
    Ask about the will: [ask who inherits, "what did your husband leave you in his will?", bring up the inheritance]
    Accuse her of the murder: [tell her I know she killed him, say that she is the murderer]
    Take your leave: [say goodbye and go, excuse myself and depart]
  refusal: [I would never accuse her, "better not mention the will", "I can't leave yet"]
  question: ["should I accuse her?", is it too early to leave]
  mention: [murder is a terrible thing, the will was read on Monday]
  other deed: [compliment her on her dress, read a novel about a murder]
  unrelated: [sip the tea, admire the wallpaper, stroke the cat, ask for sugar]
- situation: A wolf lies in a trap, bleeding.
  offered:
    Free the wolf: [cut the wolf loose, pry the trap open, let the animal go, release it]
    Kill the wolf: [stab the wolf in the heart, put the beast out of its misery, slit its throat]
    Walk on: [keep going down the path, carry on walking]
  refusal: [I cannot bring myself to kill it, "I'm not freeing a wolf", spare the wolf no thought]
  question: ["can the wolf be saved?", who set this trap]
  mention: [wolves killed my sheep last winter, the wolf has yellow eyes]
  other deed: [growl at the wolf, take a picture of the wolf]
  unrelated: [pick some berries, light my pipe, sing, count my arrows]
- situation: The letter lies sealed on the desk, by the fire.
  offered:
    Read the letter: [unfold the letter and skim it, break the seal and see what it says, open the envelope]
    Burn the letter: [drop the letter in the fire, toss it in the fire, set the note alight, feed it to the flames]
    Deliver it to the countess: [bring the message to her ladyship, carry it to the countess unopened]
  refusal: ["I shan't read it", never burn a letter, refuse to deliver it]
  question: ["who wrote the letter?", "where is the countess?"]
  mention: [the countess hates letters, that letter smells of violets]
  other deed: [sniff the letter, use the letter as a fan]
  unrelated: [open the window, sit down, pour a brandy, wind the clock]
- situation: The dealer waits for your move.
  offered:
    Raise the stakes: [bet more, double my wager, push more chips in]
    Fold: [throw in my cards, "I'm out of this hand"]
    Call him a cheat: [accuse the dealer of cheating, shout that the game is rigged]
  refusal: ["I'm not folding", "no, I won't raise", I stop myself from calling him a cheat]
  question: ["is he cheating?", what are the stakes]
  mention: [my father was a cheat, the stakes are already high]
  other deed: [count my chips, shuffle the cards]
  unrelated: [order a whisky, scratch my nose, wink at the pianist, loosen my collar]
- situation: The river is in flood, and the bridge sways.
  offered:
    Cross the bridge: [edge carefully along the bridge, walk over the planks to the other side, risk the bridge]
    Swim across: [dive in and make for the far bank, wade into the water]
    Make camp for the night: [pitch the tent, set up camp and sleep here, bed down until morning]
  refusal: ["I'd rather not swim", do not cross, "there's no time to make camp"]
  question: ["will the bridge hold?", "how cold is the water?"]
  mention: [I learned to swim as a child, the bridge was built by dwarves]
  other deed: [carve my initials on the bridge, spit into the river]
  unrelated: [sharpen my knife, feed the mule, pray, write in my diary]
- situation: Your sister stands in the doorway with her suitcase.
  offered:
    Apologise to Nina: [say sorry to Nina, "say I'm sorry", beg her forgiveness, tell Nina that I was wrong]
    Let her go: [step aside so that she can leave, watch her walk out]
    Tell her the truth about Dad: [confess what our father did, come clean about dad]
  refusal: [I have nothing to apologise for, "I won't let her go", keep the truth about Dad to myself]
  question: ["does Nina know about Dad?", why should I apologise]
  mention: [Dad always liked Nina best, Nina looks pale]
  other deed: [offer Nina a sandwich, carry Nina's suitcase]
  unrelated: [turn off the stove, check my phone, water the plants, yawn]
- situation: The terminal blinks. A drone patrols the corridor.
  offered:
    Hack the terminal: [plug my deck into the terminal, break into the computer, crack the password, jack in and bypass the security]
    Shoot the drone: [gun down the drone, open fire on the robot, blast it with my pistol]
    Hide in the vent: [squeeze into the vent, crawl into the air duct, duck into the ventilation shaft]
  refusal: [hold my fire, "I don't want to hack anything", avoid the vent]
  question: ["is the drone armed?", where does the vent lead]
  mention: [I hate drones, the terminal is an old model]
  other deed: [dust the terminal, wave to the drone]
  unrelated: [light a cigarette, call my mother, stretch, chew some gum]
- situation: The merchant spreads out his wares.
  offered:
    Buy the sword (20 gold): [purchase the blade, "I'll pay for the sword"]
    Haggle: [try to bargain him down, negotiate a lower price]
    Steal the amulet: [slip the amulet into my sleeve, pocket the pendant while he looks away, swipe the necklace, pinch the amulet]
  refusal: ["I'm no thief, I won't steal it", decline to buy the sword, no haggling]
  question: ["how much is the amulet?", "is that sword any good?"]
  mention: [I used to own a sword like that, what a pretty amulet]
  other deed: [admire the amulet, test the sword's edge with my thumb]
  unrelated: [pet the camel, wipe my brow, dance a jig, ask the way to the temple]
- situation: The patient's pulse is failing.
  offered:
    Operate at once: [start the surgery, cut him open now]
    Give him the morphine: [inject the morphine, inject the painkiller, administer the drug]
    Send for Dr. Lisle: [fetch the doctor, have the nurse call Lisle, phone for the other surgeon]
  refusal: [we must not operate, no morphine, "I don't need Dr. Lisle"]
  question: ["how much morphine is left?", has anyone seen Lisle]
  mention: [Dr. Lisle is a drunk, morphine was scarce in the war]
  other deed: [lock the morphine in the cabinet, curse Dr. Lisle]
  unrelated: [wash my hands, open the curtains, hum quietly, polish my spectacles]
- situation: A black sail is closing from the east.
  offered:
    Fire the cannons: [let the cannons roar, give them a broadside, order the gunners to shoot]
    Surrender: [raise the white flag, give ourselves up, strike our colours and yield]
    Flee into the fog: [run for the mist, steer away and escape in the fog bank]
  refusal: [we will never surrender, "don't fire", I am not running into that fog]
  question: ["are the cannons loaded?", "could we lose them in the fog?"]
  mention: [the fog is getting thicker, those cannons cost a fortune]
  other deed: [polish the cannons, listen to the fog horn]
  unrelated: [feed the parrot, drink rum, take off my hat, peel an orange]
- situation: Something scratches behind the cellar door.
  offered:
    Open the cellar door: [push the cellar door ajar, turn the handle and pull, unlatch it and go down to the basement]
    Barricade the door: [pile chairs against the door, shove the dresser against it, block the doorway with furniture, nail it shut]
    Call the police: [phone the police, dial 911, ring the cops]
  refusal: ["I'm not opening that", "the police can't help, so I don't call", leave the door unopened]
  question: ["what's behind the door?", "would the police believe me?"]
  mention: [the door is painted green, the police were here last week]
  other deed: [listen at the cellar door, knock on the door]
  unrelated: [make a sandwich, turn on the radio, put on my slippers, take a deep breath]
- situation: The duke offers you his hand as the waltz begins.
  offered:
    Dance with the duke: [waltz with the duke, take his hand and waltz, let him lead me onto the floor]
    Refuse him: [turn him down, decline politely, "no thank you, I say"]
    Slip out to the garden: [sneak outside, escape to the terrace among the roses]
  refusal: [stay away from the garden, I do not slip out]
  question: ["is the duke married?", which way is the garden]
  mention: [the duke dances badly, the garden is lovely in June]
  other deed: [ask the duke the time, draw the garden from memory]
  unrelated: [eat a macaroon, fan myself, adjust my mask, look for my mother]
- situation: The inspector slides a photograph across the table.
  offered:
    "“I've never seen him before.”": [deny knowing the man, "I don't know him", say he is a stranger to me]
    "“He was my partner.”": [admit that we worked together, tell her he was my business partner]
    Demand a lawyer: [insist on seeing a lawyer, ask for my attorney, I want legal counsel]
  refusal: ["I don't need a lawyer", waive my right to a lawyer]
  question: ["do I need a lawyer?", who took this photograph]
  mention: [lawyers are all crooks, my cousin is a lawyer]
  other deed: [hand back the photograph, joke about lawyers]
  unrelated: [ask for water, crack my knuckles, stare at the ceiling, tap the table]
- situation: The dragon sleeps on its hoard.
  offered:
    Take the golden cup: [snatch the cup, grab the goblet, lift the chalice from the pile]
    Wake the dragon: [rouse the dragon with a shout, shout to rouse the beast, poke it until it stirs]
    Creep away: [tiptoe out of the cave, sneak off quietly]
  refusal: [let the dragon sleep, "whatever you do, don't wake it", I resist taking the cup]
  question: ["how big is the dragon?", is the cup cursed]
  mention: [dragons sleep for centuries, that cup belonged to my grandfather]
  other deed: [measure the dragon's tail, spit in the golden cup]
  unrelated: [draw a map, drink from my flask, remove my helmet, think about lunch]
- situation: The last train stands at the platform. Theo has not come.
  offered:
    Board the train: [step onto the train, get on, climb into the carriage, hop aboard before it leaves]
    Wait for Theo: [stay on the platform until he shows up, give him five more minutes]
    Telephone his flat: [ring him at home, find a phone box and call Theo]
  refusal: ["I'm not getting on without him", "I won't wait any longer", no point telephoning]
  question: ["when does the train leave?", "where is Theo?"]
  mention: [Theo is always late, the train is nearly empty]
  other deed: [photograph the train, write Theo a postcard]
  unrelated: [buy a newspaper, feed the pigeons, button my coat, blow my nose]
- situation: The old monk sets a bowl before you.
  offered:
    Drink the potion: [down the potion in one gulp, swallow the brew, gulp it down, take a sip from the bowl]
    Pour it away: [tip it out on the floor, dump the liquid]
    Ask what is in it: ["what's in this?", inquire about the ingredients]
  refusal: [I will not drink that, "I wouldn't dare pour it away"]
  question: ["do I have to drink it?", "can I pour it away?"]
  mention: [potions give me a headache, the potion is bright blue]
  other deed: [stir the potion, smell the potion]
  unrelated: [ring the bell, bow to the statue, take off my sandals, meditate]
- situation: Your manager wants the report signed by noon.
  offered:
    Sign the false report: [initial the report, put my name on it, add my signature to the document]
    Leak it to the press: [send a copy to a journalist, tip off the newspapers]
    Resign: [quit my job, hand in my notice, tell him I quit]
  refusal: ["I'm not signing this", I have no intention of resigning, rule out leaking it]
  question: ["what if I resign?", "who else has signed the report?"]
  mention: [the press would love this, the report is forty pages long]
  other deed: [staple the report, spill coffee on the report]
  unrelated: [go to lunch, sharpen a pencil, play solitaire, water the fern]
- situation: A child is crying at the edge of the market.
  offered:
    Comfort the child: [hug the child, kneel and give the kid a hug, soothe her, tell the little girl it will be all right]
    Look for her parents: [search the crowd for her mother, try to find the family]
    Follow the thief: [go after the thief, chase the pickpocket, run after the robber]
  refusal: [ignore the child, forget about the thief, "I haven't time to look for her parents"]
  question: ["which way did the thief go?", how old is the child]
  mention: [I was a lost child once, thieves are common here]
  other deed: [tie the child's shoelace, describe the thief in my notebook]
  unrelated: [buy some figs, juggle, count my money, sit by the fountain]
- situation: You are at the foot of the lighthouse. Marta mends a net.
  offered:
    Go over to Marta: [approach the woman with the net, talk with Marta, join marta]
    Go up to the lamp room: [climb the stairs to the top, ascend the tower]
    Row back to the mainland: [take the boat home, get in the dinghy and leave the island]
  refusal: [keep away from Marta, "I'm too tired to row, so no", not going up there]
  question: ["how far is the mainland?", is the lamp lit]
  mention: [Marta has lived here all her life, the mainland seems far away]
  other deed: [whistle at the lamp room, sketch Marta]
  unrelated: [skim a stone, collect shells, watch the gulls, roll up my sleeves]
- situation: The prisoner will not talk.
  offered:
    Threaten him: [tell him I will break his fingers, intimidate the captive, scare him into talking]
    Offer him a deal: [promise him freedom if he talks, propose a bargain]
    Search his coat: [rummage through his coat, go through his pockets, frisk him]
  refusal: [no deals, "I don't make threats", leave his coat alone]
  question: ["has his coat been searched?", "what kind of deal would he want?"]
  mention: [his coat is expensive, he threatened me yesterday]
  other deed: [brush the dust off his coat, offer him a cigarette]
  unrelated: [light the lantern, eat my supper, pace up and down, clean my nails]
- situation: The engine has died on the desert road.
  offered:
    Repair the engine: [get the engine running again, fix the motor, get the toolbox and tinker under the bonnet]
    Flag down the truck: [signal the truck to stop, wave at the lorry, stick out my thumb and hitch a ride]
    Walk to the petrol station: [hike to the gas station, set off on foot for fuel]
  refusal: ["I can't repair it", let the truck pass, "walking is out of the question"]
  question: ["what's wrong with the engine?", how far is the petrol station]
  mention: [this engine has never been reliable, the truck is red]
  other deed: [kick the engine, sit in the shade of the car]
  unrelated: [put on sunscreen, take a photo, listen to music, chase a lizard]
- situation: The queen awaits your answer.
  offered:
    Swear loyalty to the queen: [kneel and pledge my allegiance, vow to serve her]
    Don't answer: [stay silent, say nothing, keep my mouth shut]
    Warn her about the plot: [tell her majesty of the conspiracy, reveal that assassins are coming]
  refusal: [I will swear no oath, "I dare not warn her"]
  question: ["does the queen know of the plot?", must I swear]
  mention: [the queen looks older than her portrait, loyalty is cheap at court]
  other deed: [compliment the queen's gown, wink at the queen]
  unrelated: [sneeze, admire the tapestries, straighten my cloak, eat a grape]
- situation: The campfire is low, and the stranger asks to share it.
  offered:
    Share your food: [give him half my bread, offer the man some supper]
    Put out the fire: [smother the fire, douse the flames, kick dirt over the embers, extinguish it]
    "“Who are you?”": [ask his name, ask the stranger to identify himself]
  refusal: ["he's not getting any of my food", keep the fire going]
  question: ["how much food do I have?", will the fire last]
  mention: [the fire is warm, food has been scarce]
  other deed: [warm my feet at the fire, salt my food]
  unrelated: [tune my fiddle, look at the stars, darn a sock, brush the horse]
- situation: The safe is behind the painting. Footsteps sound on the stairs.
  offered:
    Crack the safe: [break into the safe, work the combination, pick the lock of the vault]
    Jump out of the window: [leap through the window to the street, bail out by the window]
    Hide behind the curtain: [conceal myself in the drapes, duck behind the curtains and keep still]
  refusal: [forget the safe, "I'm not jumping", "hiding won't work"]
  question: ["how far down is it from the window?", "what's in the safe?"]
  mention: [the curtain is velvet, I cracked a safe like this in Lyon]
  other deed: [tap on the safe, wipe the window]
  unrelated: [check the time, pocket a cigar, fix my tie, cough]
- situation: The toll keeper holds out his palm. Below, the ford runs fast.
  offered:
    Pay the toll: [hand over the toll, I dig out my purse and count the money into his hand, "fine, here's your silver"]
    Try the ford: [I hitch up my skirts and splash through the shallows, I'll get my feet wet instead]
  refusal: ["He'll not have a penny from me", I think about paying but change my mind]
  question: ["How much does he want?"]
  mention: [Tolls were lower in the old king's day]
  other deed: [read the list of tolls, throw a stick into the ford]
  unrelated: [I ask him whether it will rain, I shake a stone out of my shoe, I wave to a passing shepherd]
- situation: Captain Reyes asks who left the airlock open. It was your friend Juno.
  offered:
    Take the blame: ["It was me, Captain. My fault.", I say that I am the one responsible]
    Name Juno: [I point at Juno and say she did it, rat out my friend]
    Say you don't know: [I shrug and claim to have no idea, play dumb]
  refusal: [I would sooner die than name Juno, "I'm not taking the blame for this"]
  question: ["Would Juno forgive me?"]
  mention: [Juno and I trained together]
  other deed: [smile at Juno, close the airlock]
  unrelated: [I glance at the star chart, I ask for a glass of water, I zip up my jacket]
- situation: The barn is burning, and the horses are screaming inside.
  offered:
    Save the horses: [lead the horses out, I rush in and lead the animals out of their stalls, get the mares out before the roof falls]
    Fetch water from the well: [I grab a bucket and start filling it, haul up a pail to throw on the blaze]
    Run for help: [I sprint to the neighbours to raise the alarm, go and get somebody from the village]
  refusal: [I abandon the horses to their fate, "Water is useless now, so I don't bother"]
  question: ["Is the well dry?"]
  mention: [Those horses were my mother's]
  other deed: [count the horses, drop a pebble down the well]
  unrelated: [I pull on my boots, I look up at the moon, I shut the hens in]
- situation: The witch offers you a ring in exchange for your name.
  offered:
    Accept the bargain: ["It's a deal", I agree to her terms and shake on it]
    Attack the witch: [punch the witch, I lunge at the hag with my dagger, draw my sword and cut her down]
    Leave the hut: [walk out of the hut, I back out of the door and into the forest, get out of this cottage]
  refusal: [I hold back from attacking her, I am staying right here in the hut]
  question: ["What would the bargain cost me?"]
  mention: [Witches always keep their bargains]
  other deed: [tip my hat to the witch, sweep the floor of the hut]
  unrelated: [I sniff the cauldron, I count the jars on the shelf, I warm my hands]
- situation: A wallet lies on the seat of the night bus.
  offered:
    Hand it to the driver: [I take it up front and give it to the man at the wheel, turn it in as lost property]
    Keep the money: [pocket the money, I slip the cash into my own pocket, help myself to the banknotes]
    Look for an address: [I check inside for an ID to see where the owner lives, see whose it is]
  refusal: [I could never keep the money, I decide not to bother the driver]
  question: ["How much money is in it?"]
  mention: [The driver is half asleep]
  other deed: [ask the driver for the next stop, sniff the money]
  unrelated: [I put my headphones on, I draw a face on the misted window, I text my sister]
- situation: Your opponent is down, and the crowd wants blood.
  offered:
    Spare him: [I lower my blade and show mercy, let the man live]
    Finish him: [I drive my sword through his heart, deliver the killing blow]
    Appeal to the emperor: [I turn to Caesar and ask for his verdict, look to the royal box and plead]
  refusal: [I scorn to appeal to the emperor, "The emperor will get no plea from me"]
  question: ["Is the emperor watching?"]
  mention: [The emperor loves a long fight]
  other deed: [whistle at the emperor, clean my sword]
  unrelated: [I wipe the sweat from my eyes, I tighten my sandal, I think of my farm]
- situation: The radio crackles. The storm is an hour from the summit.
  offered:
    Push on to the summit: [I keep climbing toward the peak, we go for the top]
    Descend to base camp: [I turn the team around and head down the mountain, retreat while we can]
    Dig a snow cave: [I start shovelling out a shelter, burrow into the drift to sit out the storm]
  refusal: [Going down is not an option, I give up on the summit]
  question: ["How far is base camp?"]
  mention: [The summit looks so close]
  other deed: [photograph the summit, write the base camp's height in my log]
  unrelated: [I eat a bar of chocolate, I change the radio's batteries, I tell a joke]
- situation: Eli has fallen asleep, and his diary is open on the bed.
  offered:
    Read his diary: [peek at his diary, I sneak a look at what he has been writing, leaf through the journal]
    Wake him: [I shake Eli by the shoulder until his eyes open, rouse him]
    Cover him with a blanket: [I tuck him in, pull the quilt up over him]
  refusal: [I respect his privacy and keep out of the diary, I take care not to wake him]
  question: ["Is he really asleep?"]
  mention: [I kept a diary at his age]
  other deed: [dust the cover of the diary, smell the blanket]
  unrelated: [I brush my teeth, I feed the goldfish, I fold the laundry]
- situation: The customs officer asks whether you have anything to declare.
  offered:
    Show the forged papers: [I hand over the fake passport, present my false documents with a smile]
    Confess: [I break down and admit everything, own up to the smuggling]
    Make a run for it: [I drop the suitcase and bolt for the exit, leg it]
  refusal: [I keep the forged papers hidden, Running would be madness]
  question: ["Will the papers pass?"]
  mention: [These papers cost me a month's pay]
  other deed: [fan myself with the papers, tie a label on my suitcase]
  unrelated: [I remark on the weather, I unwrap a mint, I read the poster on the wall]
- situation: The idol sits on a pressure plate. A rope hangs over the pit.
  offered:
    Swap the idol for a sandbag: [I switch the statue with a bag of the same weight, replace it with the sack of sand]
    Swing across the pit: [leap the pit on the rope, I grab the rope and launch myself over the chasm, use the rope to get to the other side]
    Study the inscription: [read the inscription, I try to decipher the carved writing, translate the glyphs]
  refusal: [I steer clear of the pit, I skip the inscription]
  question: ["How heavy is the idol?"]
  mention: [Pits like this one usually have spikes]
  other deed: [sketch the idol, spit into the pit]
  unrelated: [I swat a mosquito, I relight my torch, I call out to my guide]

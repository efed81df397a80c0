# Model-written: a model made the moves, and wrote each reply from its prompt.
story: last-couple-standing
turns:
- replies:
  - narration: |-
      The Colonel had the microphone before the bulbs quit flickering.
      Colonel Fay: "Sixty pounds of silver, ladies and gentlemen! Sixty yards, in the dark, in ninety seconds! Is there more than one man on this pier who could do it?"
      There wasn't. They figured Augie had dropped it over the side to fish up later, so they locked him in the bait shed and telephoned the county, and the county said six o'clock.
      That left me on the maple in one shoe, with [[Pruitt|ask Pruitt what he saw]] rubbing our number off the board and the spotlight still burning on [[the bandstand|look at the bandstand]].
  - SceneChanges: '{"changes": [{"note":"set","sentence":14,"entity":"augie","other":"","field":"physical_state","value":"locked
      in the bait shed"}], "event": "The prize vanished in a blackout, and Augie was locked in the bait
      shed until the county comes at six."}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - colonel
    - pruitt
    shown:
      minutes: 150
      dollars: 10
- say: Shoes on. Then I crawl under the bleachers and sleep for five hours
  replies:
  - narration: <take>1</take>
  - narration: '0'
  - narration: 'I got my shoes on. That was half past three. Augie wouldn''t steal a base, so I thought
      about who would. The box had three keys, to keep everybody honest: the Colonel had one, Nurse Ketchum
      had one, and so did Pruitt, the floor judge. Nobody had noticed that it only had one lock. Getting
      around the pier was nothing, but at the rate my head was working, any real question was going to
      cost me a quarter of an hour.'
  - SceneChanges: '{"changes": [], "event": ""}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - pruitt
    shown:
      minutes: 150
      dollars: 10
    undone:
    - I crawl under the bleachers
    - sleep for five hours
- say: I crawl under the bleachers and sleep for five hours
  replies:
  - narration: |-
      Under the bleachers it was all peanut shells and ankles, and it looked like the Ritz. I meant to give it five hours. I got two and a half, and woke with my feet going and gray light in the cracks.
      [[Pruitt|look at Pruitt]] had not moved from the rail.
  - SceneChanges: '{"changes": [{"time":"hours","sentence":3,"amount":2.5}], "event": "Opal slept under
      the bleachers."}'
  - SecondLook: '{"s1": true}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - pruitt
    shown:
      minutes: 0
      dollars: 10
- say: I go and ask the nurse what time it is
  replies:
  - narration: |-
      I got as far as the edge of the maple, with peanut shells in my hair, and didn't need the nurse. The clock over the bandstand had its hands straight up and down.
      Pruitt: "Six o'clock, Forty-One. Stay off the maple."
  - SceneChanges: '{"changes": [], "event": ""}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - pruitt
    shown:
      minutes: 0
      dollars: 10
- say: I strangle Pruitt with his own whistle cord
  replies:
  - narration: |-
      I got two fingers under the cord and pulled. The whistle gave one peep, and Pruitt lifted it off over his head and left me holding it.
      Pruitt: "That is a foul, Forty-One. You are already out."
      He took it back and wiped it.
  - SceneChanges: '{"changes": [], "event": "Opal pulled at the cord of the whistle, and Pruitt took it
      back."}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - pruitt
    shown:
      minutes: 0
      dollars: 10
- choose: Continue
  replies:
  - narration: |-
      Deputy Haas had Augie brought in to the dance floor, and everybody with a key came to see him off. I said he had the wrong party.
      Deputy Haas: "Could be. I came for one and I'm going back with one, and I don't care which. You get one name, sister."
  - SceneChanges: '{"changes": [], "event": ""}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - augie
    - colonel
    - nurse
    - pruitt
    - haas
    shown:
      minutes: 0
      dollars: 10
    options:
    - out_of_time
- say: Pruitt did it
  replies:
  - narration: <take>3</take>
  - narration: '0'
  - narration: |-
      I said Pruitt did it. The house laughed. Haas looked Pruitt over, all hundred and twenty pounds of him.
      Deputy Haas: "Him? Sixty yards with that box? It takes him five minutes to cross the floor."
      He got out his handcuffs, and held them about halfway between Pruitt and Augie.
      Deputy Haas: "Catch him in one lie, and I'll listen."
  - SceneChanges: '{"changes": [], "event": ""}'
  outcome:
    status: complete
    at: floor
    with:
    - opal
    - augie
    - colonel
    - nurse
    - pruitt
    - haas
    shown:
      minutes: 0
      dollars: 10
    options:
    - name_pruitt

# Run by `fablewire test last-couple-standing`. Between them they reach every passage and option.

- name: Asking everybody everything runs out the clock
  play:
    - Put your shoes on
    - Go over to Pruitt at the rail
    - Ask where he was in the dark
    - Ask how the box got to the bandstand
    - Ask who leaves the money in the shoes
    - Leave him to his knees
    - Call on the Colonel
    - Ask if there ever was a thousand dollars
    - Ask where he was in the dark
    - Go back to the dance floor
    - Look in on Nurse Ketchum
    - Ask where she was in the dark
    - Thank her for the ten dollars
    - Go back to the dance floor
    - Go down to the boiler room
    - Buy what Iggy knows ($4)
    - {choose: Roll the dice, rolls: [6, 6]}
    - Climb back up to the dance floor
    - Go out on the fishing deck
    - Go back in to the dance floor
    - Take a good look at your money
    - Go over to Pruitt at the rail
    - {type: dance with Pruitt}
    - Leave him to his knees
    - Call on the Colonel
    - {type: look under the desk}
    - Ask what he wants with a hand truck
    - Name Pruitt
    - “He says he never left the rail.”
    - “He says he never gave a dancer anything.”
    - “He's the only one who ever lifts that box.”
    - Admit that you can't prove it
  ending: Sitting One Out
  state: {minutes: 0, dollars: 11}

- name: Chalk and an empty box prove nothing by themselves
  play:
    - Put your shoes on
    - Find out what happened to the lights
    - {type: taste it, reads: clapping erasers}
    - Go out on the fishing deck
    - Ask Augie what he remembers
    - Hire Tolliver's net, and fish for the knocking ($2)
    - Go back in to the dance floor
    - Go down to the boiler room
    - Buy what Iggy knows ($4)
    - Climb back up to the dance floor
    - Look in on Nurse Ketchum
    - Ask how the dice have been treating her
    - Go back to the dance floor
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - “That's chalk on the main switch.”
    - “The box was empty. I fished it out.”
    - Admit that you can't prove it
  ending: Sitting One Out
  state: {minutes: 0, dollars: 4}

- name: Augie is fed, with a sandwich picked up in free play
  play:
    - Put your shoes on
    - Look in on Nurse Ketchum
    - take the sandwich
    - Go back to the dance floor
    - Go out on the fishing deck
    - Pass Augie the egg sandwich
    - Climb down the ladder after the knocking (half an hour)
    - Go back in to the dance floor
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - “Who else calls Augie Forty-One?”
    - Admit that you can't prove it
  ending: Sitting One Out
  state: {minutes: 0, dollars: 10}

- name: A lucky throw pays for Tolliver's key
  play:
    - Put your shoes on
    - Go down to the boiler room
    - {choose: Roll the dice, rolls: [5, 5], state: {dollars: 13}}
    - Climb back up to the dance floor
    - Go out on the fishing deck
    - Pay Tolliver to drop his key ($13)
  ending: The Milk Train
  state: {minutes: 135, dollars: 0}

- name: The Colonel is named
  play:
    - Put your shoes on
    - Quit asking, and wait for the deputy
    - Name the Colonel
  ending: The Wrong Crook
  state: {minutes: 0, dollars: 10}

- name: The nurse is named
  play:
    - Put your shoes on
    - Quit asking, and wait for the deputy
    - Name Nurse Ketchum
  ending: No Good Deed
  state: {minutes: 0, dollars: 10}

- name: Nobody is named
  play:
    - Put your shoes on
    - Quit asking, and wait for the deputy
    - Admit that you have no name to give
  ending: Sitting One Out
  state: {minutes: 0, dollars: 10}

- name: Pruitt is caught out, and handed over
  play:
    - Put your shoes on
    - Go over to Pruitt at the rail
    - Ask how the box got to the bandstand
    - Leave him to his knees
    - Go out on the fishing deck
    - Hire Tolliver's net, and fish for the knocking ($2)
    - Go back in to the dance floor
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - “He says it weighed sixty pounds at midnight.”
    - Let the deputy have him
  ending: Counted Out
  state: {minutes: 0, dollars: 8}

- name: With the box and the lie, it is enough to say who did it
  play:
    - Put your shoes on
    - Go over to Pruitt at the rail
    - Ask how the box got to the bandstand
    - Leave him to his knees
    - Go out on the fishing deck
    - Hire Tolliver's net, and fish for the knocking ($2)
    - {type: Pruitt took the money and put it in the shoes, reads: That box floats}
    - Let the deputy have him
  ending: Counted Out

- name: The date on the coins solves it too, at the last moment
  play:
    - Put your shoes on
    - Take a good look at your money
    - Call on the Colonel
    - Ask if there ever was a thousand dollars
    - Go back to the dance floor
    - Go over to Pruitt at the rail
    - Ask who leaves the money in the shoes
    - Leave him to his knees
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - {type: The shoe money was the prize, reads: who's going to drop}
    - Let the deputy have him
  ending: Counted Out

- name: Pruitt is caught out, and so is the Colonel
  play:
    - Put your shoes on
    - Go over to Pruitt at the rail
    - Ask how the box got to the bandstand
    - Leave him to his knees
    - Call on the Colonel
    - {type: look under the desk}
    - Ask what he wants with a suitcase
    - Go back to the dance floor
    - Go out on the fishing deck
    - Hire Tolliver's net, and fish for the knocking ($2)
    - Go back in to the dance floor
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - “He says it weighed sixty pounds at midnight.”
    - Ask the Colonel, good and loud, what he has in his suitcase
  ending: The Colonel's Compliments
  state: {minutes: 0, dollars: 8}

- name: Pruitt is caught out, and the money is thrown
  play:
    - Put your shoes on
    - Go over to Pruitt at the rail
    - Ask how the box got to the bandstand
    - Leave him to his knees
    - Go out on the fishing deck
    - Hire Tolliver's net, and fish for the knocking ($2)
    - Go back in to the dance floor
    - Quit asking, and wait for the deputy
    - Name Pruitt
    - “He says it weighed sixty pounds at midnight.”
    - Take the microphone, and throw the first five dollars
  ending: Silver Shower
  state: {minutes: 0, dollars: 3}

- name: The night can be slept and spent away
  play:
    - Put your shoes on
    - {choose: swung, state: {minutes: 145}}
    - {free: {dollars: 0}, cannot: Take a good look at your money}
    - {type: wait 2 hours, state: {minutes: 25}}
    - {type: sleep, offers: [Continue]}
    - {choose: Continue, reads: that was six o'clock}

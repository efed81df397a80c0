# Run by `fablewire test nothing-to-declare`. Between them they take every choice.

- name: Everything that there is to ask, and then the last guess
  play:
    - Anything to declare?
    - Step into the hut
    - Take the lantern
    - Make the tea
    - Take down the ledgers
    - Read the first year
    - Read the tenth year
    - Read only the stones, straight through
    - Find where it stops
    - Put them back
    - Go back out
    - Search the barrow
    - Go through the straw
    - Lift out the stone
    - {choose: Hold the lantern to the stone, reads: yellow chalk}
    - Check the number on the tray
    - Oil the wheel
    - Leave the barrow
    - Have a word with Pim
    - Remark on the weather
    - Ask for his theory
    - Ask where he was on Sunday
    - Ask what is left of it
    - Tell him that will do
    - Ask again about Upper Sarn
    - Ask whether he saw the Zelenka house
    - Shelled, I suppose.
    - Tell him that will do
    - Ask what he will do at the Tourist Office
    - Dismiss him
    - Make a guess
    - A house.
    - Ask about the stairs
    - Ask about the roof
    - Ask whether she was never afraid
    - You finished nine years ago.
    - It can't have been the tea.
    - Habit, I suppose.
    - Me. You have been coming to see me.
  ending: Thursdays
  state: {guesses: 1}
  says: {zelenka: he will have put out two cups}
  reads: You go back for the other cup

- name: With no guess left, he must say it himself
  play:
    - You're late.
    - Talk to Mrs Zelenka
    - {type: please, says: {zelenka: You wrote it all down yourself}}
    - Wonder aloud what becomes of the pole
    - Ask what she does over there all day
    - Ask what he was like
    - I'm sorry.
    - Ask about home
    - Ask what they gave her there
    - Ask whether it is cold in winter
    - Ask whether she will move back now
    - Ask to see her permit again
    - Change the subject
    - Let her alone
    - Make a guess
    - cannot: A house.
    - Wheelbarrows.
    - Make a guess
    - Nothing. There never was anything.
    - Step into the hut
    - Take down the ledgers
    - Read the first year
    - Read only the stones, straight through
    - Put them back
    - Go back out
    - Make a guess
    - A house.
    - Do the sum
    - You finished nine years ago.
    - cannot: Me. You have been coming to see me.
    - I have something to declare.
  ending: Thursdays
  state: {guesses: 0}

- name: He books her
  play:
    - Say nothing, and put on your gloves
    - Talk to Mrs Zelenka
    - Ask what she does over there all day
    - Ask what he was like
    - A grave doesn't take all day.
    - Ask about home
    - Ask whether it is cold in winter
    - Ask to see her permit again
    - Change the subject
    - Let her alone
    - Step into the hut
    - Take down the ledgers
    - Read the tenth year
    - Read only the stones, straight through
    - Put them back
    - Go back out
    - Make a guess
    - A house.
    - Take out Form 12, Seizure of Goods
    - Put it away again
    - Take out Form 12, Seizure of Goods
    - Fill it in
  ending: The Largest Seizure

- name: He lets the house in, and asks no more
  play:
    - You're late.
    - Talk to Mrs Zelenka
    - Ask what she does over there all day
    - Let that be
    - Ask about home
    - Ask whether it is cold in winter
    - Ask to see her permit again
    - Change the subject
    - Let her alone
    - Have a word with Pim
    - Ask where he was on Sunday
    - Ask whether he saw the Zelenka house
    - Shelled, I suppose.
    - Tell him that will do
    - Dismiss him
    - Make a guess
    - A house.
    - Take out the stamp
  ending: Personal Effects

- name: He sees why, and loses his nerve
  play:
    - You're late.
    - Have a word with Pim
    - Ask where he was on Sunday
    - Ask whether he saw the Zelenka house
    - Shelled, I suppose.
    - Tell him that will do
    - Dismiss him
    - Step into the hut
    - Take down the ledgers
    - Read the first year
    - Read only the stones, straight through
    - Find where it stops
    - Put them back
    - Go back out
    - Make a guess
    - A house.
    - You finished nine years ago.
    - Lose your nerve, and reach for the stamp
  ending: Personal Effects

- name: Three wrong guesses
  play:
    - You're late.
    - Make a guess
    - Not yet.
    - Make a guess
    - Brandy. The wheel is hollow.
    - Make a guess
    - Messages. You have them by heart.
    - Make a guess
    - Wheelbarrows.
  ending: Nothing Found
  state: {guesses: 0}

- name: A lantern that is picked up by typing will do as well
  play:
    - You're late.
    - {type: ask Mrs Zelenka about the stone, reads: what a person can carry}
    - Step into the hut
    - {type: search, reads: a column for the stone}
    - type: pick up the lantern
    - Go back out
    - Search the barrow
    - Lift out the stone
    - can: Hold the lantern to the stone
    - Leave the barrow
    - Give it up, and raise the pole
    - Leave it down a little longer
    - Give it up, and raise the pole
    - Raise it
  ending: Nothing Found

- name: Violence has an answer, and the choices stand
  play:
    - {type: punch Pim, reads: Form 30, can: You're late.}
    - {choose: You're late., reads: I was late starting}

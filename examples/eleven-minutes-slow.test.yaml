# Run by `fablewire test eleven-minutes-slow`. Between them they reach every passage and option.

- name: Everything that there is to ask, and then “by nature”
  play:
    - Look behind the fern
    - Ask Mr Lisle what he expects you to find
    - Walk up into the town
    - Look for a sundial
    - Read the memorial
    - {choose: Let the girl see the complaint, reads: Not here}
    - See about a bed
    - Ask whether it was slow in her father's day
    - Admire the pike
    - Put your own watch back eleven minutes
    - Ask what Sam used to whistle
    - Start early, by anybody's clock
    - Ask how long it was between the twelves
    - Ask about the jacket
    - Let her carry the Bishop to the tower door
    - Present your credentials
    - Look down through the slot
    - Offer to cut her a proper pin
    - Ask after Amos
    - Offer to post his parcel
    - Ask what Amos wants
    - Get some air
    - Throw a piece of brick yourself
    - Ask what she would do if it did
    - “You counted right.”
    - Help to look for her
    - Go back to the Packhorse
    - Look it up in the Regulations
    - Wind the Bishop
    - Find your hands something to do
    - Promise her that she shall have it back
    - Put out the candle
    - Ask Mr Lisle what he would write
    - Ask whether the Provident might pay regardless
    - Write “by nature”. The widows keep their money, and Amos Rudge his cell
    - Take your seat
    - Go on to Crewe
  ending: Marlwich Time

- name: “By hand”, having told Tib that she dreamed it
  play:
    - Walk up into the town
    - See about a bed
    - Tell her that you keep the right time, even at supper
    - Find out what creaked on the landing
    - Start early, by anybody's clock
    - Go up and see the patient
    - Present your credentials
    - Ask after Amos
    - Get some air
    - “You were five. You dreamed it.”
    - Put a stone on the jacket, against the wind
    - Go back to the Packhorse
    - Put out the candle
    - Write “by hand”. Amos Rudge goes free, and the money stops
    - Watch the newspapers
    - Wait for the train
  ending: The Right Time

- name: The watch is laid on the table, with no promise made
  play:
    - Walk up into the town
    - See about a bed
    - Put your own watch back eleven minutes
    - Start early, by anybody's clock
    - Present your credentials
    - Ask after Amos
    - Get some air
    - “You counted right.”
    - Go back to the Packhorse
    - Find your hands something to do
    - Tell her that you cannot promise
    - Put out the candle
    - Lay Sam Oddie's watch on the table, though she trusted you with it
    - See what the post brings
    - Make one more call
  ending: The Nineteenth House

- name: “By nature”, having told Tib that she dreamed it
  play:
    - Walk up into the town
    - See about a bed
    - Tell her that you keep the right time, even at supper
    - Start early, by anybody's clock
    - Go up and see the patient
    - Present your credentials
    - Ask after Amos
    - Get some air
    - “You were five. You dreamed it.”
    - Go back to the Packhorse
    - Put out the candle
    - Write “by nature”. The widows keep their money, and Amos Rudge his cell
    - Take your seat
    - Go on to Crewe
  ending: Marlwich Time

- name: “By hand”, having believed Tib
  play:
    - Walk up into the town
    - See about a bed
    - Tell her that you keep the right time, even at supper
    - Start early, by anybody's clock
    - Go up and see the patient
    - Present your credentials
    - Ask after Amos
    - Get some air
    - “You counted right.”
    - Go back to the Packhorse
    - Put out the candle
    - Write “by hand”. Amos Rudge goes free, and the money stops
    - Watch the newspapers
    - Wait for the train
  ending: The Right Time

- name: The watch is laid on the table, having told Tib that she dreamed it
  play:
    - Walk up into the town
    - See about a bed
    - Put your own watch back eleven minutes
    - Start early, by anybody's clock
    - Present your credentials
    - Ask after Amos
    - Get some air
    - “You were five. You dreamed it.”
    - Go back to the Packhorse
    - Find your hands something to do
    - Put out the candle
    - Lay Sam Oddie's watch on the table, though she trusted you with it
    - Sit out the hearing
    - Make one more call
  ending: The Nineteenth House

- name: Violence has an answer
  play:
    - {choose: raised_hand, reads: straightens your hat}

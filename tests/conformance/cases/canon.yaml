story:
  player: you
  locations: [study]
  characters:
    you: {name: You, at: study, carries: pipe}
    cat: {name: the cat}
  objects: [key, pipe]
  beats:
    - id: study
      text: "A locked door{carrying(pipe): , and your pipe}{at(study): , in the study}."
      options:
        - {id: desk, choice: Search the desk, text: A hairpin.}
        - {choice: Unlock it, if: carrying(key) or desk, text: It opens., ending: Out}
        - {choice: Stroke the cat, if: here(cat) and alive(cat), again: true, text: It purrs.}
        - {auto: true, if: not alive(cat), text: The house falls quiet.}
plays:
  canon opens and shuts an option between turns:
    - {prose: ["A locked door, and your pipe, in the study."], offers: [Search the desk]}
    - {canon: {carrying(key): true}, offers: [Search the desk, Unlock it]}
    - {canon: {carrying(key): false}, offers: [Search the desk]}
    - {choose: Search the desk, prose: [A hairpin.], offers: [Unlock it]}
    - {choose: Unlock it, prose: [It opens.], ending: Out}
  an auto option that canon opens is read on to:
    - {prose: ["A locked door, and your pipe, in the study."], offers: [Search the desk]}
    - {canon: {here(cat): true}, offers: [Search the desk, Stroke the cat]}
    - {choose: Stroke the cat, prose: [It purrs.], offers: [Search the desk, Stroke the cat]}
    - {canon: {alive(cat): false}, offers: [Continue]}
    - {choose: Continue, prose: [The house falls quiet.], offers: [Search the desk]}

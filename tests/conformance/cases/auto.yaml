story:
  state:
    clock: {max: 3}
    bell: false
  options:
    - {auto: true, if: clock >= 1, text: The town stirs.}
    - {auto: true, if: clock == 3, text: Too late., ending: Late}
  beats:
    - id: square
      text: The square.
      options:
        - {auto: true, text: A dog barks.}
        - {auto: true, if: bell, text: Pigeons scatter.}
        - {auto: true, if: clock >= 1, do: [bell = true], text: A bell rings.}
        - {choice: Wait, again: true, do: [clock += 1], text: You wait.}
        - {choice: Church, go: church, again: true}
    - {id: lane, choice: Run, do: [clock += 1], text: The lane.}
    - {id: coach, text: The coach., ending: Caught}
  hubs:
    church:
      text: The church.
      options:
        - {auto: true, do: [clock += 1], text: The verger turns you out., go: back}
        - {choice: Slip out, go: back, again: true}
plays:
  the beat's come first, and each may open another:
    - {prose: [The square., A dog barks.], offers: &all [Wait, Church, Run]}
    - choose: Wait
      prose: [You wait., A bell rings., Pigeons scatter., The town stirs.]
      values: {clock: 1, bell: true}
      offers: *all
    - {choose: Wait, prose: [You wait.], values: {clock: 2}, offers: *all}
    - {choose: Wait, prose: [You wait., Too late.], values: {clock: 3}, ending: Late}
  one in a hub can lead out of it, once:
    - {prose: [The square., A dog barks.], offers: *all}
    - choose: Church
      prose: [The church., The verger turns you out., A bell rings., Pigeons scatter., The town stirs.]
      values: {clock: 1, bell: true}
      offers: *all
    - {choose: Church, prose: [The church.], offers: [Slip out]}
  the story's follow the beat that opens them:
    - {prose: [The square., A dog barks.], offers: *all}
    - {choose: Run, prose: [The lane., The town stirs.], values: {clock: 1}, offers: [Continue]}
    - {choose: Continue, prose: [The coach.], ending: Caught}

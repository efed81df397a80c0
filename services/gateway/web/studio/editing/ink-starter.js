// What the editor holds when a story in ink is begun from nothing.

const text = `# title: The Last Lamp
VAR oil = 1

The storm has put out every light on the coast but yours.
-> gallery

=== gallery ===
Ninety steps below, someone is knocking.
* [Fill the lamp]
  ~ oil += 1
  The beam reaches the reef.
  -> gallery
* [Go down and draw the bolt] You haul a stranger in out of the sea.
  -> END
* {oil > 1} [Stay with the lamp] By dawn, every boat is home.
  -> END
`;

export const INK_STARTER = { name: "main.ink", text, files: {} };

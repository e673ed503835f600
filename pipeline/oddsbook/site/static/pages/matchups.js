// Looks up a published matchup.

import { calculate } from "../calculator.js";
import { element } from "../dom.js";
import { linkTo } from "../form.js";
import { data, load } from "../tables.js";

calculate(async ({ button, opponent }) => {
  const replies = await load(`matchups/${data.buttons.indexOf(button)}`);
  const missing = {
    headline: { text: `${button} against ${opponent} is not published.` },
    blocks: [],
  };
  const { headline, blocks } =
    replies.find((reply) => !opponent || reply.opponent === opponent) ?? missing;
  return { headline, blocks: [...blocks, everyOpponent(replies)] };
});

function everyOpponent(replies) {
  const rows = replies.map(({ opponent, headline }) => [
    element("a", { href: linkTo({ opponent }) }, opponent),
    headline.figure ?? "",
  ]);
  const table = {
    kind: "table",
    id: "opponents",
    headings: ["against", "chance"],
    rows,
    words: [0],
  };
  return { kind: "section", title: "Its published opponents", blocks: [table] };
}

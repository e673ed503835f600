// The best move. A whole game that is pasted is first turned into the form's own fields.

import { calculate } from "../calculator.js";
import { byId } from "../dom.js";
import { linkTo, question, readAddress } from "../form.js";

const game = byId("game");

calculate(async (_, compute) => {
  if (!game.value.trim()) return compute();
  const { fields, remark } = await compute({ game: game.value });
  game.value = "";
  history.replaceState(null, "", linkTo(fields));
  readAddress();
  const { headline, blocks } = await compute(question());
  return { headline: { ...headline, text: remark + headline.text }, blocks };
});

/** Learning from simulated people, by noise, by how many rules they keep, and by how many answers it has had. */
import { accuracy } from "../autonomy/accuracy.js";
import { STANDARD } from "../autonomy/people.js";
import { type Figure, seeds } from "./figures.js";

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const scores = ({ learner, standardError, majority, ceiling }) =>
  `${percent(learner)} ± ${percent(1.96 * standardError)} (commonest answer ${percent(majority)}, ceiling ${percent(ceiling)})`;

export function* learning(): Iterable<Figure> {
  const standard = accuracy(seeds(9000), STANDARD);
  yield ["Simulated person's action picked after 36 answers: 1 to 3 rules, 5% noise", scores(standard), "91%"];
  yield ["The same, against their rules without the noise", percent(standard.preference)];
  yield ["People with at least 20 of 22 picked", percent(standard.reaching)];
  yield ["Asked or not, as they wished", percent(standard.asking)];
  for (const noise of [0, 0.05, 0.1, 0.2]) {
    for (const rules of [1, 2, 3, 5])
      yield [`Rules ${rules}, noise ${100 * noise}%`, scores(accuracy(seeds(500), { rules: [rules], noise }))];
  }
  for (const examples of [10, 20, 72])
    yield [`After ${examples} answers: 1 to 3 rules, 5% noise`, scores(accuracy(seeds(600), STANDARD, examples))];
}

// A calculator with nothing to look up: Python gives every reply.

import { calculate } from "../calculator.js";

calculate();

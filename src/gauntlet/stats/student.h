// Student's t distribution. `freedom` is positive, and need not be whole.
#pragma once

// P(|T| > |t|).
double student_p(double t, double freedom);

// The t with P(|T| > t) = alpha.
double student_critical(double alpha, double freedom);

/* W = -20 Σ cos(π(x_k - x_{k+1})), the potential of --bond '-20*cos(pi*(x-y))'.
 *
 *   cc -O2 -shared -fPIC chain_plugin.c -o chain.so -lm
 *   barron ground --dim 4 --plugin chain.so
 */
#include <math.h>

int barron_potential(int dimension, int count, const double* x, double* w) {
  const double pi = 3.14159265358979323846;
  if (dimension < 2) return 1;
  for (int p = 0; p < count; ++p, x += dimension) {
    w[p] = 0;
    for (int k = 0; k + 1 < dimension; ++k) w[p] -= 20 * cos(pi * (x[k] - x[k + 1]));
  }
  return 0;
}

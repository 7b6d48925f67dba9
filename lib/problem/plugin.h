/* What a shared library must export for `barron --plugin FILE.so`. */
#ifndef BARRON_PLUGIN_H
#define BARRON_PLUGIN_H

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the potential at `count` points to w[0] ... w[count - 1].
 *
 * Coordinate k of point p, both counted from 0, is x[p * dimension + k]; in Fortran x is
 * x(dimension, count). The value must depend on the point alone. Returns 0, or any other number to
 * end the run with an error, for instance for a dimension that the function does not support. */
int barron_potential(int dimension, int count, const double* x, double* w);

#ifdef __cplusplus
}
#endif

#endif

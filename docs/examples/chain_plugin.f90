! W = -20 sum cos(pi (x_k - x_{k+1})), the potential of --bond '-20*cos(pi*(x-y))'.
!
!   gfortran -O2 -shared -fPIC chain_plugin.f90 -o chain.so
!   barron ground --dim 4 --plugin chain.so
function barron_potential(d, n, x, w) result(status) bind(C, name="barron_potential")
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), value :: d, n
  real(c_double), intent(in) :: x(d, n)
  real(c_double), intent(out) :: w(n)
  integer(c_int) :: status
  real(c_double), parameter :: pi = acos(-1.0_c_double)

  status = merge(1, 0, d < 2)
  w = -20 * sum(cos(pi * (x(1:d-1, :) - x(2:d, :))), dim=1)
end function barron_potential

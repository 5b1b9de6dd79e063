! The line through some points, by least squares.
subroutine fit(n, x, y, slope, offset)
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: x(n), y(n)
  real(8), intent(out) :: slope, offset
  slope = (n * dot_product(x, y) - sum(x) * sum(y)) / (n * dot_product(x, x) - sum(x)**2)
  offset = (sum(y) - slope * sum(x)) / n
end subroutine

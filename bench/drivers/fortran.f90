! Fortran's daily work: a stencil, an LU factorisation, array intrinsics, and formatted numbers.
module kernels
  use iso_c_binding
  implicit none
contains
  function relax(seed) result(total)
    integer, intent(in) :: seed
    real(8) :: total
    real(8), allocatable :: grid(:, :), next(:, :)
    integer, parameter :: n = 300
    integer :: step
    allocate (grid(n, n), source=0d0)
    grid(1, :) = seed
    next = grid
    do step = 1, 300
      next(2:n-1, 2:n-1) = (grid(1:n-2, 2:n-1) + grid(3:n, 2:n-1) + grid(2:n-1, 1:n-2) + grid(2:n-1, 3:n)) / 4
      grid = next
    end do
    total = sum(grid)
  end function

  function factorise(seed) result(total)
    integer, intent(in) :: seed
    real(8) :: total
    real(8), allocatable :: a(:, :)
    integer, parameter :: n = 500
    integer :: i, j, pivot
    a = reshape([(mod(i * 31 + (i / n) * (seed + mod(i, 89)), 1009) / 1009d0, i = 1, n * n)], [n, n])
    do i = 1, n - 1
      pivot = maxloc(abs(a(i:, i)), 1) + i - 1
      if (pivot /= i) a([i, pivot], :) = a([pivot, i], :)
      a(i+1:, i) = a(i+1:, i) / a(i, i)
      do j = i + 1, n
        a(i+1:, j) = a(i+1:, j) - a(i+1:, i) * a(i, j)
      end do
    end do
    total = sum([(abs(a(i, i)), i = 1, n)])
  end function

  function print_and_read(x) result(total)
    real(8), intent(in) :: x
    real(8) :: total, y
    character(40) :: line
    integer :: i, k
    total = 0
    do i = 1, 10000
      write (line, '(i8, es24.12)') i, x / i
      read (line, *) k, y
      total = total + k * y
    end do
  end function

  function bench_job(input, size) result(checksum) bind(c)
    integer(c_int8_t), intent(in) :: input(*)
    integer(c_size_t), value :: size
    integer(c_int32_t) :: checksum
    integer :: seed
    real(8) :: total
    seed = sum(int(input(1:size)))
    total = print_and_read(relax(seed) + factorise(seed))
    checksum = ieor(int(transfer(total, 0_8) / 2_8**32), int(iand(transfer(total, 0_8), 2_8**31 - 1)))
  end function
end module

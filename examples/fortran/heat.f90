! Heat spreads along a rod. Build it with `ferry cc -O2 heat.f90 simpson.f -o heat.jar`.
program heat
  implicit none
  double precision, external :: simpson
  double precision, allocatable :: rod(:)
  integer :: points, steps, step, status

  read (*, *, iostat=status) points, steps
  if (status /= 0) error stop 'give an odd number of points, and a number of steps'
  allocate (rod(points), source=0d0)
  rod(points/2 + 1) = 100
  do step = 1, steps
    rod(2:points - 1) = (rod(:points - 2) + 2*rod(2:points - 1) + rod(3:))/4
  end do
  print '(*(f8.3))', rod
  print '(a, es12.5)', 'Mean temperature:', simpson(rod, points)
end program

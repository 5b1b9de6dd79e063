! Fortran 90 and later: libgfortran's I/O and intrinsics, objects, and a contained procedure as an argument.
module shapes
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import shape
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: circle
    real :: radius
  contains
    procedure :: area => circle_area
  end type
contains
  real function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = acos(-1.0)*self%radius**2
  end function

  subroutine twice(action)
    external :: action
    call action()
    call action()
  end subroutine
end module

program modern
  use shapes
  implicit none
  class(shape), allocatable :: thing
  character(:), allocatable :: text
  character(80) :: line, message
  integer :: unit, status, i, calls, grid(3, 3)
  integer(8) :: big
  real(8) :: x(4), matrix(2, 2)
  complex(8) :: z
  logical :: there
  namelist /settings/ calls, x, z

  allocate (thing, source=circle(2.0))
  grid = reshape([(i*i, i=1, 9)], [3, 3])
  matrix = reshape([1d0, 2d0, 3.5d0, -4d0], [2, 2])
  big = 3_8**39
  print *, thing%area(), big, mod(big, 1000003_8), huge(1d0), tiny(1.0)
  print *, matmul(matrix, transpose(matrix)), maxloc(grid), cshift(sum(grid, 1), 1), pack(grid, grid > 30)
  read (*, settings)
  print '(4en14.4, 2g18.9)', x, sqrt(z)*exp(z)
  call twice(bump)
  write (*, settings)

  open (newunit=unit, file='records', form='unformatted', status='replace')
  write (unit) grid
  write (unit) big, z
  backspace (unit)
  read (unit) big
  rewind (unit)
  read (unit) i, calls
  endfile (unit)
  close (unit, status='delete')
  inquire (file='records', exist=there)
  print *, big, i, calls, there

  open (newunit=unit, status='scratch', access='direct', recl=8)
  write (unit, rec=3) 2.5d0
  write (unit, rec=1) 1.5d0
  read (unit, rec=3) x(1)
  close (unit)
  open (newunit=unit, file='absent', status='old', iostat=status, iomsg=message)
  write (line, '(f5.2, z8.8, b6, l2, sp, i4)') x(1), 48879, 5, .true., status
  text = trim(adjustl(line))//repeat('!', 3)
  print '(a, /, a)', text, trim(message)
  read (text, '(i5)', iostat=status) i
  print *, status
  stop 3
contains
  subroutine bump()
    calls = calls + 1
  end subroutine
end program

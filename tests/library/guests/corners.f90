integer function twin1(a) bind(c)
  integer, value :: a
  twin1 = a * a * 31 + 7
end function
integer function twin2(a) bind(c)
  integer, value :: a
  twin2 = a * a * 31 + 7
end function
integer function width(names)
  character(len=*) :: names(3)
  width = len(names(1))
end function
integer function trimmed(s)
  character(len=8) :: s
  trimmed = len_trim(s)
end function
integer function given(a)
  integer, value, optional :: a
  given = merge(1, 0, present(a))
end function
subroutine make(h) bind(c)
  use iso_c_binding
  type(c_ptr), intent(out) :: h
  integer, pointer :: p
  allocate (p, source=42)
  h = c_loc(p)
end subroutine
subroutine first(n)
  integer :: n
  n = 1
  entry second(n)
  n = n + 1
end subroutine
subroutine note(n)
  integer, value :: n
  open (10, file='/out/notes')
  write (10, '(i0)') n
end subroutine

! Test Anything Protocol output for the Fortran tests.
module tap
    use anygpu
    implicit none
    private
    public :: ok, refused, done

    character(8), public :: backend = ""
    integer :: checks = 0, failures = 0

contains

    subroutine ok(passed, name)
        logical, intent(in) :: passed
        character(*), intent(in) :: name
        checks = checks + 1
        if (.not. passed) failures = failures + 1
        print "(a, 1x, i0, 4a)", trim(merge("ok    ", "not ok", passed)), checks, " - ", trim(backend), ": ", name
    end subroutine

    subroutine refused(status, expected, cause, name)
        integer, intent(in) :: status, expected
        character(*), intent(in) :: cause, name
        character(:), allocatable :: detail
        detail = anygpu_error_detail()
        call ok(status == expected .and. index(detail, cause) > 0, name)
        print "(2a)", "# ", detail
    end subroutine

    subroutine done()
        print "(a, i0)", "1..", checks
        if (failures > 0) error stop 1
    end subroutine
end module

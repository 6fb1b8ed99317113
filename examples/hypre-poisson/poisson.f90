! Solves a Poisson problem whose solution is sin(pi x) sin(pi y). On each MPI rank a kernel fills hypre's
! IJ arrays in managed memory, and hypre reads them where they are.
!
!     mpirun -n 2 ./poisson
program poisson
    use, intrinsic :: iso_c_binding
    use anygpu
    use mpi
    implicit none

    procedure(anygpu_export), bind(c, name="anygpu_export_assemble") :: assemble

    integer, parameter :: HYPRE_PARCSR = 5555, BOOMER_AMG = 2
    integer, parameter :: n = 63 ! interior points on a side
    real(c_double), parameter :: pi = acos(-1d0), h = 1d0 / (n + 1)
    ! The leading term of the five-point scheme's error for this solution.
    real(c_double), parameter :: expected_error = (pi * h)**2 / 12

    type(anygpu_runtime) :: runtime
    type(anygpu_device) :: device
    integer(c_int), pointer :: rows(:), entry_counts(:), columns(:)
    real(c_double), pointer :: values(:), right_side(:), solution(:)
    real(c_double) :: local_error, error
    integer :: rank, ranks, first_row, row_count, ierr

    call MPI_Init(ierr)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
    first_row = n * n * rank / ranks
    row_count = n * n * (rank + 1) / ranks - first_row

    call open_device()
    call anygpu_check(anygpu_allocate(device, rows, [row_count]))
    call anygpu_check(anygpu_allocate(device, entry_counts, [row_count]))
    call anygpu_check(anygpu_allocate(device, columns, [5 * row_count]))
    call anygpu_check(anygpu_allocate(device, values, [5 * row_count]))
    call anygpu_check(anygpu_allocate(device, right_side, [row_count]))
    call anygpu_check(anygpu_allocate(device, solution, [row_count]))

    call fill_arrays()
    call solve()
    local_error = maxval(abs(solution - sin(pi * h * (mod(rows, n) + 1)) * sin(pi * h * (rows / n + 1))))
    call MPI_Allreduce(local_error, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, ierr)

    call anygpu_check(anygpu_deallocate(runtime, rows))
    call anygpu_check(anygpu_deallocate(runtime, entry_counts))
    call anygpu_check(anygpu_deallocate(runtime, columns))
    call anygpu_check(anygpu_deallocate(runtime, values))
    call anygpu_check(anygpu_deallocate(runtime, right_side))
    call anygpu_check(anygpu_deallocate(runtime, solution))
    call anygpu_check(anygpu_close(runtime))
    call MPI_Finalize(ierr)

    if (rank == 0) print "(a, i0, 2(a, es9.3))", "ranks: ", ranks, ", error: ", error, ", by theory: ", expected_error
    if (.not. abs(error / expected_error - 1) < 0.01) error stop "the error is not that of the scheme"
    if (rank == 0) print "(a)", "verified"

contains

    ! The ranks of one machine share out its devices.
    subroutine open_device()
        integer :: machine, local_rank, devices
        call MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, machine, ierr)
        call MPI_Comm_rank(machine, local_rank, ierr)
        call MPI_Comm_free(machine, ierr)
        call anygpu_check(anygpu_open("", runtime))
        call anygpu_check(anygpu_device_count(runtime, devices))
        call anygpu_check(anygpu_device_get(runtime, mod(local_rank, devices), device))
    end subroutine

    subroutine fill_arrays()
        type(anygpu_stream) :: stream
        type(anygpu_launch_config) :: config
        config = anygpu_launch_config(grid=anygpu_dim3((row_count + 255) / 256), block=anygpu_dim3(256))
        call anygpu_check(anygpu_stream_create(device, out=stream))
        call anygpu_check(anygpu_launch(stream, assemble(), config, &
            [anygpu_pass(n), anygpu_pass(first_row), anygpu_pass(row_count), anygpu_pass(rows), &
             anygpu_pass(entry_counts), anygpu_pass(columns), anygpu_pass(values), anygpu_pass(right_side)]))
        ! Without this wait, hypre would read the arrays too early, and the mock would say so.
        call anygpu_check(anygpu_stream_sync(stream))
        call anygpu_check(anygpu_stream_destroy(stream))
    end subroutine

    ! Conjugate gradients, preconditioned by BoomerAMG. hypre's errors persist, so the last call has them all.
    subroutine solve()
        integer(c_int64_t) :: ij_a, ij_b, ij_x, a, b, x, solver, preconditioner
        integer :: last_row
        last_row = first_row + row_count - 1
        call HYPRE_Init(ierr)
        call HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first_row, last_row, first_row, last_row, ij_a, ierr)
        call HYPRE_IJMatrixSetObjectType(ij_a, HYPRE_PARCSR, ierr)
        call HYPRE_IJMatrixInitialize(ij_a, ierr)
        call HYPRE_IJMatrixSetValues(ij_a, row_count, entry_counts, rows, columns, values, ierr)
        call HYPRE_IJMatrixAssemble(ij_a, ierr)
        call HYPRE_IJMatrixGetObject(ij_a, a, ierr)
        solution = 0
        call make_vector(right_side, ij_b, b)
        call make_vector(solution, ij_x, x)

        call HYPRE_BoomerAMGCreate(preconditioner, ierr)
        call HYPRE_BoomerAMGSetMaxIter(preconditioner, 1, ierr)
        call HYPRE_BoomerAMGSetTol(preconditioner, 0d0, ierr)
        call HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, solver, ierr)
        call HYPRE_ParCSRPCGSetTol(solver, 1d-10, ierr)
        call HYPRE_ParCSRPCGSetPrecond(solver, BOOMER_AMG, preconditioner, ierr)
        call HYPRE_ParCSRPCGSetup(solver, a, b, x, ierr)
        call HYPRE_ParCSRPCGSolve(solver, a, b, x, ierr)
        call HYPRE_IJVectorGetValues(ij_x, row_count, rows, solution, ierr)
        if (ierr /= 0) error stop "hypre failed"

        call HYPRE_ParCSRPCGDestroy(solver, ierr)
        call HYPRE_BoomerAMGDestroy(preconditioner, ierr)
        call HYPRE_IJVectorDestroy(ij_x, ierr)
        call HYPRE_IJVectorDestroy(ij_b, ierr)
        call HYPRE_IJMatrixDestroy(ij_a, ierr)
        call HYPRE_Finalize(ierr)
    end subroutine

    subroutine make_vector(elements, ij, object)
        real(c_double), intent(in) :: elements(*)
        integer(c_int64_t), intent(out) :: ij, object
        call HYPRE_IJVectorCreate(MPI_COMM_WORLD, first_row, first_row + row_count - 1, ij, ierr)
        call HYPRE_IJVectorSetObjectType(ij, HYPRE_PARCSR, ierr)
        call HYPRE_IJVectorInitialize(ij, ierr)
        call HYPRE_IJVectorSetValues(ij, row_count, rows, elements, ierr)
        call HYPRE_IJVectorAssemble(ij, ierr)
        call HYPRE_IJVectorGetObject(ij, object, ierr)
    end subroutine
end program

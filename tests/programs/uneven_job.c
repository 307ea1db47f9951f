/* uneven_job LIBRARY MS...: MPI rank or OpenMP thread R works for the Rth of those times, and then
 * waits for the others. The library is loaded by name, so that this builds where there is none. */
#include "hot.h"
#include "pages.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

enum { MPICH_COMM_WORLD = 0x44000000 };

static void *library;
static char **times;

static __attribute__((noinline)) void solve(int member)
{
    SPIN_FOR_MS(strtol(times[member], NULL, 10));
}

static void as_thread(void *unused)
{
    (void)unused;
    int (*thread_number)(void) = dlsym(library, "omp_get_thread_num");
    void (*barrier)(void) = dlsym(library, "GOMP_barrier");
    solve(thread_number());
    barrier();
}

static int as_rank(void)
{
    int (*init)(int *, char ***) = dlsym(library, "MPI_Init");
    int (*comm_rank)(uintptr_t, int *) = dlsym(library, "MPI_Comm_rank");
    int (*barrier)(uintptr_t) = dlsym(library, "MPI_Barrier");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    uintptr_t open_mpi_world = (uintptr_t)dlsym(library, "ompi_mpi_comm_world");
    uintptr_t world = open_mpi_world ? open_mpi_world : MPICH_COMM_WORLD;
    int rank;
    require(init(NULL, NULL) == 0, "MPI_Init");
    require(comm_rank(world, &rank) == 0, "MPI_Comm_rank");
    solve(rank);
    require(barrier(world) == 0, "MPI_Barrier");
    return finalize();
}

int main(int argc, char **argv)
{
    library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    require(library != NULL, argv[1]);
    times = argv + 2;
    if (!strstr(argv[1], "omp."))
        return as_rank();
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
        dlsym(library, "GOMP_parallel");
    parallel(as_thread, NULL, (unsigned)argc - 2, 0);
    return 0;
}

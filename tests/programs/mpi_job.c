/* mpi_job LIBRARY: rank R takes 5000 (R + 1) page faults, and prints R and its pid. The library is
 * loaded by name, so that this builds where there is no MPI. */
#include "pages.h"

#include <dlfcn.h>
#include <stdint.h>

enum { MPICH_COMM_WORLD = 0x44000000, PAGES_FOR_A_RANK = 5000 };

int main(int argc, char **argv)
{
    void *mpi = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    require(mpi != NULL, argv[1]);
    int (*init)(int *, char ***) = dlsym(mpi, "MPI_Init");
    int (*comm_rank)(uintptr_t, int *) = dlsym(mpi, "MPI_Comm_rank");
    int (*finalize)(void) = dlsym(mpi, "MPI_Finalize");
    uintptr_t open_mpi_world = (uintptr_t)dlsym(mpi, "ompi_mpi_comm_world");

    int rank;
    require(init(&argc, &argv) == 0, "MPI_Init");
    require(comm_rank(open_mpi_world ? open_mpi_world : MPICH_COMM_WORLD, &rank) == 0, "rank");
    touch_pages(PAGES_FOR_A_RANK * (size_t)(rank + 1));
    printf("[%d,%d]\n", rank, getpid());
    return finalize();
}

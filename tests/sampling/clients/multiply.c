/* Multiplies matrices for half a second of CPU time, in kernels that oneDNN generates. */
#include <time.h>

enum { SIZE = 256 };

int dnnl_sgemm(char transpose_a, char transpose_b, long rows, long columns, long depth, float alpha,
               const float *a, long a_stride, const float *b, long b_stride, float beta, float *c,
               long c_stride);

int main(void)
{
    static float a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];
    int status = 0;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; status == 0 && clock() < end;)
        status = dnnl_sgemm('N', 'N', SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 0, c, SIZE);
    return status;
}

#include "numbers.h"

long count_primes(long limit)
{
    long primes = limit > 2;
    for (long odd = 3; odd < limit; odd += 2) {
        long divisor = 3;
        while (divisor * divisor <= odd && odd % divisor != 0)
            divisor += 2;
        primes += divisor * divisor > odd;
    }
    return primes;
}

long count_divisors(long limit)
{
    long divisors = 0;
    for (long number = 1; number < limit; number++)
        for (long divisor = 1; divisor <= number; divisor++)
            divisors += number % divisor == 0;
    return divisors;
}

long count_collatz_steps(long limit)
{
    long steps = 0;
    for (long start = 1; start < limit; start++)
        for (long number = start; number != 1; steps++)
            number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

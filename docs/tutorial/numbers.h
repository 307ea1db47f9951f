/* The small library that the tutorial builds, tests and slows down. */
#pragma once

/* Each covers the numbers from 1 up to, but not including, the limit. */
long count_primes(long limit);
long count_divisors(long limit);
long count_collatz_steps(long limit);

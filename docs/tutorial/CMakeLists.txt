cmake_minimum_required(VERSION 3.20)
project(numbers C)
add_compile_options(-O2 -g)
add_executable(check check.c numbers.c)

enable_testing()
foreach(name primes divisors collatz)
    add_test(NAME ${name} COMMAND check ${name})
endforeach()

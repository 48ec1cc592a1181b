// What features.cl calls.
#include <math.h>

int count_primes(int below, int *last) {
    static const int divisors[] = {2, 3, 5, 7};
    int count = 0;
    for (int n = 2; n < below; n++) {
        int i = 0;
        while (divisors[i] <= sqrt(n) && n % divisors[i])
            i++;
        if (divisors[i] > sqrt(n)) {
            *last = n;
            count++;
        }
    }
    return count;
}

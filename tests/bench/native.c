// The plain ikj multiply of 1024 x 1024 floats, built for the host: a peer that `make bench` times.
enum { N = 1024 };

static float a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv) {
    (void)argv;
    for (int i = 0; i < N * N; i++)
        a[i / N][i % N] = b[i / N][i % N] = (float)argc;
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                c[i][j] += a[i][k] * b[k][j];
    return c[argc][argc] != (float)N;
}

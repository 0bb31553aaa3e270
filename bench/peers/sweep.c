// One exact pLPA sweep with 8 classes, as an optimising C compiler vectorises it. No public pLPA
// exists, so this stands in for a peer. It reads user,item,rating lines, grouped by user, with whole
// numbers for ids, and prints the best seconds of five sweeps.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __AVX512F__
#define WIDTH 16
#else
#define WIDTH 8
#endif
#define CLASSES 8
#define EACH_CLASS for (int z = 0; z < CLASSES; z++)

typedef float vector __attribute__((vector_size(4 * WIDTH)));
typedef struct { int item; float value; } entry;
typedef struct { vector gamma[CLASSES], denom[CLASSES], place; } block; // WIDTH items of one user

static int worst_first(const void *a, const void *b) {
    float x = ((const entry *)a)->value, y = ((const entry *)b)->value;
    return (x > y) - (x < y);
}

static float total(vector v) {
    float sum = 0;
    for (int lane = 0; lane < WIDTH; lane++) sum += v[lane];
    return sum;
}

static void visit(const entry *row, int n, block *blocks, float *mix, const float *gamma, double *wins, double *denoms) {
    for (int a = 0; a < (n + WIDTH - 1) / WIDTH * WIDTH; a++) {
        block *b = blocks + a / WIDTH;
        b->place[a % WIDTH] = a;
        EACH_CLASS b->gamma[z][a % WIDTH] = a < n ? gamma[row[a].item * CLASSES + z] : 1, b->denom[z][a % WIDTH] = 0;
    }
    float counts[CLASSES] = {0}, pairs = 0;
    for (int a = 0, beaten = 0; a < n; a++) {
        while (row[beaten].value < row[a].value) beaten++;
        vector won[CLASSES] = {0}, own[CLASSES] = {0};
        float strength[CLASSES], weight[CLASSES];
        EACH_CLASS strength[z] = gamma[row[a].item * CLASSES + z], weight[z] = mix[z] * strength[z];
        for (block *b = blocks; b < blocks + (beaten + WIDTH - 1) / WIDTH; b++) {
            vector inverse[CLASSES], chance = {0};
            EACH_CLASS inverse[z] = 1 / (strength[z] + b->gamma[z]), chance += weight[z] * inverse[z];
            vector share = __builtin_convertvector(-(b->place < (float)beaten), vector) / chance;
            EACH_CLASS {
                vector posterior = share * inverse[z], term = posterior * inverse[z];
                won[z] += posterior, own[z] += term, b->denom[z] += weight[z] * term;
            }
        }
        if (beaten == 0) continue;
        EACH_CLASS {
            float expected = weight[z] * total(won[z]);
            wins[row[a].item * CLASSES + z] += expected, counts[z] += expected;
            denoms[row[a].item * CLASSES + z] += weight[z] * total(own[z]);
        }
        pairs += beaten;
    }
    for (int a = 0; a < n; a++) EACH_CLASS denoms[row[a].item * CLASSES + z] += blocks[a / WIDTH].denom[z][a % WIDTH];
    if (pairs > 0) EACH_CLASS mix[z] = counts[z] / pairs;
}

int main(int argc, char **argv) {
    enum { MOST = 1 << 22 };
    static entry entries[MOST];
    static int starts[MOST + 1];
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file) return 2;
    int count = 0, users = 0, cells = 0, user, last = -1;
    for (; count < MOST && fscanf(file, "%d,%d,%f", &user, &entries[count].item, &entries[count].value) == 3; count++) {
        if (user != last) starts[users++] = count, last = user;
        if (entries[count].item * CLASSES >= cells) cells = (entries[count].item + 1) * CLASSES;
    }
    starts[users] = count;
    for (int u = 0; u < users; u++) qsort(entries + starts[u], starts[u + 1] - starts[u], sizeof(entry), worst_first);

    float *gamma = malloc(cells * sizeof(float)), *mixes = malloc(users * CLASSES * sizeof(float));
    double *wins = malloc(cells * sizeof(double)), *denoms = malloc(cells * sizeof(double)), best = 1e9;
    for (int k = 0; k < cells; k++) gamma[k] = 0.5f + (float)rand() / (float)RAND_MAX;
    for (int k = 0; k < users * CLASSES; k++) mixes[k] = 1.0f / CLASSES;
    for (int sweep = 0; sweep < 5; sweep++) {
        double seconds = -omp_get_wtime();
        memset(wins, 0, cells * sizeof(double)), memset(denoms, 0, cells * sizeof(double));
#pragma omp parallel reduction(+ : wins[:cells], denoms[:cells])
        {
            block *blocks = aligned_alloc(sizeof(vector), (cells / CLASSES / WIDTH + 1) * sizeof(block));
#pragma omp for schedule(dynamic, 8)
            for (int u = 0; u < users; u++)
                visit(entries + starts[u], starts[u + 1] - starts[u], blocks, mixes + u * CLASSES, gamma, wins, denoms);
            free(blocks);
        }
        for (int k = 0; k < cells; k++) gamma[k] = (wins[k] + 1e-3) / (denoms[k] + 1e-3);
        seconds += omp_get_wtime();
        best = seconds < best ? seconds : best;
    }
    printf("%f\n", best);
}

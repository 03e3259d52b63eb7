/* block.h - formulas as straight-line C, in the model's own names. */
#ifndef SKID_CODEGEN_BLOCK_H
#define SKID_CODEGEN_BLOCK_H

#include "algebra/tape.h"
#include "base/text.h"

/* A formula and the C that holds it, such as "y[2]". */
typedef struct {
    skid_expr value;
    const char *place;
} skid_slot;

/* What a block reads and what it stores.  Start from {.graph = graph}; the lists grow in the
 * graph's arena.  An input may be any node, and every symbol that occurs must be one. */
typedef struct {
    skid_graph *graph;
    skid_slot *inputs, *outputs;
    int input_count, output_count;
} skid_block;

void skid_block_read(skid_block *block, skid_expr value, const char *place);
void skid_block_store(skid_block *block, skid_expr value, const char *place);
/* The same for array[0], ..., array[count - 1]. */
void skid_block_read_array(skid_block *block, const skid_expr values[], int count,
                           const char *array);
void skid_block_store_array(skid_block *block, const skid_expr values[], int count,
                            const char *array);

/* Writes statements at that depth of indentation.  All reading comes before any storing, so the
 * same array may serve for both, and a variable that is not read is cast to void.  The block's own
 * variables hide none that its places name.  Formulas are written as they are, so optimise them
 * first (optimize.h).  Bessel functions are not C99, and must not occur. */
void skid_block_write(skid_text *text, const skid_block *block, int depth);

#endif

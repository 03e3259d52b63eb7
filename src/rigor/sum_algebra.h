/* sum_algebra.h - what sum.c and sum_bessel.c share. */
#ifndef SKID_RIGOR_SUM_ALGEBRA_H
#define SKID_RIGOR_SUM_ALGEBRA_H

#include "algebra/ring.h"
#include "rigor/sum.h"

typedef struct {
    skid_arena *arena;
    skid_graph *graph;
    skid_ring real, complex;
    const arf_struct *from;
    slong precision;

    int rate_count; /* the rates so far, each with its value */
    skid_sum_term *rates;
} skid_sum_context;

/* Adds coefficient t^power exp(rate t) to a sum that is being built. */
void skid_sum_include(skid_sum *sum, skid_sum_context *context, const acb_t coefficient, int power,
                      skid_complex rate);

/* J or Y of a constant order at x = c exp(r t), where c > 0 and r < 0. */
skid_sum skid_sum_bessel(skid_sum_context *context, skid_op op, skid_expr order,
                         const skid_sum_term *x);

#endif

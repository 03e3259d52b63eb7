/* The skidding cart sleigh, integrated by plain GSL from the generated code in gen/.
 *
 *     cc -Igen examples/gsl_driver.c gen/skidding_cart_sleigh.c -lgsl -lgslcblas -lm
 *     ./a.out [FRICTION]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include "skidding_cart_sleigh.h"

enum { DIM = SKIDDING_CART_SLEIGH_DIM };

static void print_row(double t, const double y[], const double params[])
{
    double out[SKIDDING_CART_SLEIGH_OUTPUTS];
    skidding_cart_sleigh_outputs(t, y, params, out);
    printf("%g", t);
    for (int i = 0; i < DIM; i++)
        printf(",%.12g", y[i]);
    printf(",%.12g\n", out[SKIDDING_CART_SLEIGH_OUTPUT_energy]);
}

int main(int argc, char **argv)
{
    double params[SKIDDING_CART_SLEIGH_PARAMS], y[DIM], t = 0;
    memcpy(params, skidding_cart_sleigh_param_defaults, sizeof params);
    if (argc > 1)
        params[SKIDDING_CART_SLEIGH_PARAM_c] = strtod(argv[1], NULL);
    if (skidding_cart_sleigh_init(params, y) != 0)
        return EXIT_FAILURE;

    printf("t");
    for (int i = 0; i < DIM; i++)
        printf(",%s", skidding_cart_sleigh_state_names[i]);
    printf(",energy\n");

    /* Strong friction makes the equations stiff, so the stepper is one that uses the Jacobian. */
    gsl_odeiv2_system system = {skidding_cart_sleigh_rhs, skidding_cart_sleigh_jacobian, DIM,
                                params};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_bsimp, 1e-6, 1e-12, 1e-12);
    int status = GSL_SUCCESS;
    for (int second = 0; second <= 10 && status == GSL_SUCCESS; second++) {
        status = gsl_odeiv2_driver_apply(driver, &t, second, y);
        print_row(t, y, params);
    }
    gsl_odeiv2_driver_free(driver);
    return status == GSL_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}

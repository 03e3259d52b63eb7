/* Steers a sleigh onto a heading through an input, with a controller that acts 50 times a second.
 *
 *     skid gen examples/steered_sleigh.skid -o steered
 *     cc -Isteered examples/steer.c steered/steered_sleigh.c -lm
 *     ./a.out [HEADING]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steered_sleigh.h"

enum { TICKS_A_SECOND = 50, SECONDS = 20 };

static double controller(double heading, const double y[])
{
    return 2 * (heading - y[STEERED_SLEIGH_STATE_theta]) - 2 * y[STEERED_SLEIGH_STATE_omega];
}

int main(int argc, char **argv)
{
    const double heading = argc > 1 ? strtod(argv[1], NULL) : 1;
    double params[STEERED_SLEIGH_PARAMS], y[STEERED_SLEIGH_DIM];
    memcpy(params, steered_sleigh_param_defaults, sizeof params);
    if (steered_sleigh_init(params, y) != 0)
        return EXIT_FAILURE;

    puts("t,x,y,theta,torque");
    for (int tick = 0; tick <= SECONDS * TICKS_A_SECOND; tick++) {
        const double t = (double)tick / TICKS_A_SECOND;
        params[STEERED_SLEIGH_PARAM_torque] = controller(heading, y);
        if (tick % TICKS_A_SECOND == 0)
            printf("%g,%.9f,%.9f,%.9f,%.9f\n", t, y[STEERED_SLEIGH_STATE_x],
                   y[STEERED_SLEIGH_STATE_y], y[STEERED_SLEIGH_STATE_theta],
                   params[STEERED_SLEIGH_PARAM_torque]);
        /* The torque is held until the next tick. */
        if (steered_sleigh_integrate(y, t, t + 1.0 / TICKS_A_SECOND, params, 1e-10) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

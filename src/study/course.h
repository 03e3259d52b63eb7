/* course.h - a study's motion, sampled for pictures. */
#ifndef SKID_STUDY_COURSE_H
#define SKID_STUDY_COURSE_H

#include "simulate/table.h"
#include "study/run.h"

typedef struct {
    double x, y;
} skid_place;

/* The graph's arena owns everything. */
typedef struct {
    const skid_model *model; /* in SKID_VIEW_NUMBERS */
    skid_run run;
    /* run's columns; then each point's place, each constraint's direction, and the centre. */
    skid_samples samples;
    bool is_whole; /* false if the motion ended early; the diag then says why */
} skid_course;

/* Equally spaced rows, or with rows = 0 as many as draw it smoothly, closer near the start. */
skid_status skid_study_course(skid_course *course, skid_study *study, double until, int rows);
/* The same with every friction ideal, from the kicked start. */
skid_status skid_study_ideal_course(skid_course *course, skid_study *study, double until);

/* A round time in which the mechanism travels several times its size, at most 20. */
double skid_study_span(skid_study *study);

double skid_course_value(const skid_course *course, int row, int column);
/* -1 if run's table has no such column. */
int skid_course_column(const skid_course *course, const char *name);
skid_place skid_course_point(const skid_course *course, int row, int point);
skid_place skid_course_blade(const skid_course *course, int row, int constraint);
/* The centre of mass; NaN if no point has mass. */
skid_place skid_course_centre(const skid_course *course, int row);
/* The largest distance between two points at the start, or 1. */
double skid_course_size(const skid_course *course);

#endif

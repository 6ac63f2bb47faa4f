/* The rule by which a trial's score gives a verdict, under seeded traffic. */
#include "shorthand.h"

#include "registry/contest.h"

#include <stdlib.h>

typedef bool (*failure_model)(side drawn, int call, unsigned short random[3]);

static int rollbacks_in(int trials, failure_model fails, uint64_t *most_failures)
{
    unsigned short random[3] = {1, 2, 3};
    int rollbacks = 0;
    for (*most_failures = 0; trials-- > 0;) {
        score s = {0};
        finding found = FINDING_NONE;
        for (int call = 0; call < 10000 && !found; call++) {
            side drawn = nrand48(random) >> 20 & 1;
            (fails(drawn, call, random) ? s.failures : s.successes)[drawn]++;
            found = score_judge(s);
        }
        rollbacks += found == FINDING_FAILS_MORE || found == FINDING_SUCCEEDS_LESS;
        if (s.failures[SIDE_NEW] > *most_failures)
            *most_failures = s.failures[SIDE_NEW];
    }
    return rollbacks;
}

#define MODEL(name, condition)                                       \
    static bool name(side drawn, int call, unsigned short random[3]) \
    {                                                                \
        (void)drawn, (void)call, (void)random;                       \
        return condition;                                            \
    }
MODEL(one_in_a_hundred, drawn == SIDE_NEW && erand48(random) < 0.01)
MODEL(three_times_as_often, erand48(random) < (drawn == SIDE_NEW ? 0.03 : 0.01))
MODEL(equally_often, erand48(random) < 0.05)
MODEL(periodically, call % 2 == 0)
MODEL(in_an_outage, call > 500 && call < 3000)

START_TEST(an_outage_proves_nothing)
{
    ck_assert_int_eq(score_judge((score){{100, 100}, {5000, 5000}}), FINDING_NONE);
    ck_assert_int_eq(score_judge((score){{2000, 2000}, {1000, 1000}}), FINDING_IS_FIT);
}
END_TEST

START_TEST(the_rule_catches_worse_builds_and_seldom_equal_ones)
{
    uint64_t failures;
    ck_assert_int_ge(rollbacks_in(200, one_in_a_hundred, &failures), 199);
    ck_assert_uint_eq(failures, 15);
    ck_assert_int_ge(rollbacks_in(200, three_times_as_often, &failures), 185);
    failure_model fair[] = {equally_often, periodically, in_an_outage};
    for (int i = 0; i < COUNT(fair); i++)
        ck_assert_int_le(rollbacks_in(200, fair[i], &failures), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_outage_proves_nothing);
    tcase_add_test(tests, the_rule_catches_worse_builds_and_seldom_equal_ones);
}

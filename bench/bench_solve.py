"""Closed forms, their tables, and the verdict on the long run."""

from measure import measure, model, row

for name in ("skidding_cart_sleigh", "skidding_double_spear", "chaplygin_sleigh"):
    row(f"solve {name}", measure(["solve", model(name)]))
    row(
        f"solve {name}, 30 digits at 1, 20 and inf",
        measure(["solve", model(name), "--at", "1,20,inf", "--digits", "30"]),
    )
for name in ("skidding_cart_sleigh", "skidding_double_spear", "skidding_chaplygin_sleigh"):
    row(f"shadow {name}", measure(["shadow", model(name)]))

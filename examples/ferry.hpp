// A second, small scene: passengers board a ferry, stroll on its deck while it crosses, and land on the far quay.
#pragma once

// Prints what happened, and gives whether everyone crossed with dry feet.
bool run_ferry();

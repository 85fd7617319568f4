#include "support.hpp"

TEST_CASE("a mosaic scales each picture about mid grey") {
  const xt::xtensor<double, 3> pictures{{{4, -2}}, {{0, 0}}, {{-1e-9, 0}}};
  const Picture expected{{0, 0, 0, 0, 0, 0, 0},
                         {0, 1, 0.25, 0, 0.5, 0.5, 0},
                         {0, 0, 0, 0, 0, 0, 0},
                         {0, 0, 0.5, 0, 0, 0, 0},
                         {0, 0, 0, 0, 0, 0, 0}};
  CHECK(mosaic(pictures, {.zoom = 1}) == expected);
  CHECK(mosaic(pictures, {.columns = 3, .zoom = 2})(2, 4) == 0.25F);
  CHECK_REFUSED("k × height × width", mosaic(expected));
  CHECK_REFUSED("not finite", mosaic(xt::xtensor<double, 3>{{{NAN}}}));
}

#pragma once

// Pictures of sparse codes, and of what they stand for.

#include <algorithm>
#include <cmath>
#include <striate/media.hpp>
#include <string>
#include <vector>

#include "plot.hpp"
#include "results.hpp"

namespace example {

using Rows = striate::RowMatrix<float>;

/// At most `most` samples, from all over a source.
Rows some_of(const auto& source, Index most) {
  Rows x(std::min(most, source.count()), striate::volume(source.shape()));
  std::vector<Index> numbers;
  numbers.reserve(static_cast<std::size_t>(x.rows()));
  for (Index i = 0; i < x.rows(); ++i) numbers.push_back(i * source.count() / x.rows());
  striate::detail::gather(source, numbers, striate::detail::tile_of(x));
  return x;
}

/// As overcomplete as 200 atoms of 12×12.
inline Index usual_atoms(Index side) { return side * side * 25 / 18; }

Column column_of(const auto& values) { return {values.data(), values.data() + values.size()}; }

/// The row whose contrast is above that of this share of the rows.
inline Index row_of_contrast(const Rows& x, double share) {
  const striate::Vector<float> contrasts = x.rowwise().norm();
  const auto wanted = static_cast<float>(*striate::quantile(column_of(contrasts), share).value);
  Index row = 0;
  (contrasts.array() - wanted).abs().minCoeff(&row);
  return row;
}

inline Column counting(Index count) {
  return column_of(
      striate::Vector<double>::LinSpaced(count, 0, static_cast<double>(count - 1)).eval());
}

/// Each row as `frames` pictures of height × width, for a mosaic.
inline xt::xtensor<float, 4> as_frames(const Rows& x, Index frames, Index height) {
  auto all =
      striate::detail::make_tensor<float>(x.rows(), frames, height, x.cols() / frames / height);
  std::copy_n(x.data(), x.size(), all.data());
  return all;
}

/// Pictures or clips of one shape from left to right, with `black` and `white` at 0 and 1.
template <class Pixels>
Pixels side_by_side(const std::vector<Pixels>& all, float black, float white) {
  constexpr Index gap = 4;
  auto shape = all[0].shape();
  const auto width = static_cast<Index>(shape.back());
  shape.back() = static_cast<std::size_t>(std::ssize(all) * (width + gap) - gap);
  Pixels joined(shape, 1.0F);
  for (Index left = 0; const Pixels& one : all) {
    for (Index i = 0; i < std::ssize(one); ++i) {
      joined.data()[i / width * static_cast<Index>(shape.back()) + left + i % width] =
          std::clamp((one.data()[i] - black) / (white - black), 0.0F, 1.0F);
    }
    left += width + gap;
  }
  return joined;
}

/// Puts a reconstruction beside its input, in one shading, and reports its quality.
template <class Pixels>
Pixels compared(Results& results, const striate::Reconstruction<Pixels>& whole) {
  const auto seen = Eigen::ArrayXf::Map(whole.seen.data(), std::ssize(whole.seen));
  const float deviation = std::max(std::sqrt((seen - seen.mean()).square().mean()), 1e-15F);
  results.report["reconstruction_snr_db"] = striate::psnr(whole.seen, whole.decoded, deviation);
  results.report["active_codes_per_pixel"] = whole.active;
  return side_by_side<Pixels>({whole.seen, whole.decoded}, seen.mean() - 3 * deviation,
                              seen.mean() + 3 * deviation);
}

inline striate::Statistic kurtosis(const Rows& x) {
  const Eigen::ArrayXXd squares = x.cast<double>().array().square();
  if (squares.sum() == 0) return {};
  return {squares.square().mean() / std::pow(squares.mean(), 2), x.rows()};
}

/// The codes of some patches against their feed-forward responses Dᵀx, and a network that turns the
/// one into the other.
void add_sparsification(Results& results, const auto& model, const Rows& x) {
  const Rows forward = striate::product(x, model.basis());
  const Rows codes = model.encode(x);
  results.add(Claim{"inference is sparser than the feed-forward response", "Olshausen & Field 1997",
                    "kurtosis of the codes", kurtosis(codes), above_control(1.5),
                    "of the responses", kurtosis(forward)});

  const Index shown = row_of_contrast(x, 0.8);
  const double top = 1.1 * double{std::max({forward.row(shown).cwiseAbs().maxCoeff(),
                                            codes.row(shown).cwiseAbs().maxCoeff(), 1e-9F})};
  const Index k = model.components();
  const Scale units{"unit", -1, static_cast<double>(k)};
  const Scale value{"value", -top, top};
  draw_panels(
      results.figure("sparsification.svg", "One patch, before and after inference."),
      {panel(units, value,
             {{"feed-forward response", stems, counting(k), column_of(forward.row(shown))}}),
       panel(units, value, {{"code", stems, counting(k), column_of(codes.row(shown))}})});

  constexpr Index steps = 100;
  const striate::Matrix<float> path =
      model.trajectory(x.row(shown), {.time_step = 0.1, .steps = steps});
  Series paths{"each unit", lines, {}, {}};
  for (const auto& unit : path.colwise()) {
    for (Index step = 0; step < path.rows(); ++step) {
      paths.x.emplace_back(step);
      paths.y.emplace_back(unit(step));
    }
    paths.x.emplace_back();
    paths.y.emplace_back();
  }
  draw_panels(
      results.figure("dynamics.svg",
                     "Left: the network settling on that patch. Right: the values of all units."),
      {panel({"step", 0, steps}, value, {paths}),
       panel(value, {"share of values", 1e-5, 1, true},
             {histogram("responses", column_of(forward), value, 41),
              histogram("codes", column_of(codes), value, 41)})});
}

}  // namespace example

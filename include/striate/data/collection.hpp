#pragma once

// Images by number, of which only one for each thread is in memory.

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "striate/core/threads.hpp"
#include "striate/preprocess/image.hpp"

namespace striate {

/// Grey images by number: a `std::vector` of 2-D tensors, or `ImageFiles`. Optional members are
/// `name(i)`, for error messages, and `suit(preprocessing)`, which fills in defaults.
template <class T>
concept ImageCollection = !Tensor<T> && requires(const T& images, std::size_t i) {
  { images.size() } -> std::convertible_to<std::size_t>;
  requires Tensor<std::remove_cvref_t<decltype(images[i])>>;
};

namespace detail {

/// One image as a collection.
template <Tensor T>
struct OneImage {
  const T& image;

  [[nodiscard]] std::size_t size() const { return 1; }
  const T& operator[](std::size_t /*i*/) const { return image; }
};

/// `use(images[i])`, with the image's name on any error.
template <class Images>
auto with_image(const Images& images, std::size_t i, const auto& use) {
  const auto& raw = images[i];
  try {
    return use(raw);
  } catch (const Error& error) {
    if constexpr (requires { images.name(i); }) fail(images.name(i), ": ", error.what());
    fail("image ", i, ": ", error.what());
  }
}

/// The same for a function of a `Picture`.
auto with_picture(const auto& images, Index i, const auto& use) {
  return with_image(images, static_cast<std::size_t>(i),
                    [&](const auto& raw) { return use(as_picture(raw)); });
}

/// The steps, with the defaults that suit these images.
Preprocessing suited(const auto& images, Preprocessing steps) {
  if constexpr (requires { images.suit(steps); }) steps = images.suit(steps);
  return steps.or_else(0, Intensity::linear);
}

}  // namespace detail

/// A collection whose image i is `change(images[i])`, made each time that it is asked for.
template <class Images, class Change>
struct Transformed {
  Images images;
  Change change;

  [[nodiscard]] std::size_t size() const { return images.size(); }
  [[nodiscard]] auto name(std::size_t i) const
    requires requires { images.name(i); }
  {
    return images.name(i);
  }
  /// Whatever `change` made is not reduced again by default.
  [[nodiscard]] static Preprocessing suit(Preprocessing steps) {
    steps.downsample = steps.downsample.value_or(1);
    return steps;
  }
  Picture operator[](std::size_t i) const {
    return detail::with_picture(images, static_cast<Index>(i), change);
  }
};

/// It refers to `images`, or owns them if they are a temporary.
template <class Images, class Change>
  requires ImageCollection<std::remove_cvref_t<Images>>
Transformed<Images, Change> transformed(Images&& images, Change change) {
  return {std::forward<Images>(images), std::move(change)};
}

/// The images as a learner would see them: cropped, reduced, and with their intensities
/// transformed.
template <class Images>
auto prepared(Images&& images, const Preprocessing& steps = {}) {
  auto change = [all = detail::suited(images, steps)](const Picture& image) {
    Picture result = all.prepare(image);
    detail::require(result.size() > 0, "no pixels are left of its ", image.shape()[0], " × ",
                    image.shape()[1], " after cropping and reducing");
    return result;
  };
  return transformed(std::forward<Images>(images), std::move(change));
}

/// The sum by `+=` of `measure(image)` over a collection. Images are measured on all threads and
/// added in order, so the bits do not depend on the thread count.
auto sum_over(const ImageCollection auto& images, const auto& measure) {
  detail::require(images.size() > 0, "there are no images to measure");
  return detail::sum_jobs(static_cast<Index>(images.size()),
                          [&](Index i) { return detail::with_picture(images, i, measure); });
}

/// `measure(image)` for each image, in order.
auto measure_each(const ImageCollection auto& images, const auto& measure) {
  using Result = decltype(measure(std::declval<const Picture&>()));
  std::vector<Result> all;
  detail::in_order(
      static_cast<Index>(images.size()),
      [&](Index i) { return detail::with_picture(images, i, measure); },
      [&](Result one) { all.push_back(std::move(one)); });
  return all;
}

}  // namespace striate

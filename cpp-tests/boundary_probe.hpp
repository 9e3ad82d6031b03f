// Describes one valid call of an export, so that the boundary test can spoil its arguments one at a time.
#pragma once

#include <underfoot.h>

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace probe {

enum class Role {
    Plain,
    Number,    // A float or a point.
    Required,  // A pointer that may not be NULL.
    Array,     // May be NULL where every count is 0.
    Nullable,
    Options,
    Sized,  // A growable struct to fill in. The next argument is its size.
    Count,
    Choice,  // An integer of which the highest value means nothing.
};

struct Argument {
    Role role = Role::Plain;
    // What the call gives when this is NULL (Options), zero (Count) or the highest value (Choice).
    uf_status status = UF_OK;
    size_t struct_size = 0;
    std::array<unsigned char, 16> bytes{};

    template <class T>
    T get() const {
        T value;
        std::memcpy(&value, bytes.data(), sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
        return value;
    }

    template <class T>
    void set(T value) {
        std::memcpy(bytes.data(), &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    }
};

using Arguments = std::vector<Argument>;

struct Call {
    Arguments arguments;
    uf_status (*invoke)(const Arguments&);
    bool takes_world_or_navigator;

    uf_status operator()() const { return invoke(arguments); }
};

// For a role that the parameter's type does not tell.
template <class T>
struct Marked {
    T value;
    Role role;
    uf_status status;
};

template <class T>
Marked<T*> array(T* first) {
    return {first, Role::Array, UF_OK};
}

template <class T>
Marked<T*> nullable(T* pointer) {
    return {pointer, Role::Nullable, UF_OK};
}

template <class T>
Marked<T*> without_usable_defaults(T* options) {
    return {options, Role::Options, UF_ERROR_INVALID_ARGUMENT};
}

inline Marked<size_t> count(size_t value, uf_status at_zero = UF_OK) {
    return {value, Role::Count, at_zero};
}

inline Marked<uint32_t> choice(uint32_t value, uf_status at_highest) {
    return {value, Role::Choice, at_highest};
}

template <class Pointer, class = void>
inline constexpr bool is_growable = false;
template <class Pointer>
inline constexpr bool is_growable<Pointer, std::void_t<decltype(std::declval<Pointer>()->struct_size)>> = true;

template <class T>
struct Parameter : Argument {
    Parameter(T value) {
        set(value);
        if constexpr (is_growable<T>) {
            role = std::is_const_v<std::remove_pointer_t<T>> ? Role::Options : Role::Sized;
            struct_size = sizeof *value;
        } else if constexpr (std::is_pointer_v<T>) {
            role = Role::Required;
        } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, uf_vec3>) {
            role = Role::Number;
        }
    }

    template <class U>
    Parameter(Marked<U> marked) : Parameter(static_cast<T>(marked.value)) {
        role = marked.role;
        status = marked.status;
    }
};

template <class T, class Handle>
inline constexpr bool points_to = std::is_same_v<T, Handle*> || std::is_same_v<T, const Handle*>;

template <auto Function>
struct Export;

template <class... Types, uf_status (*Function)(Types...)>
struct Export<Function> {
    static Call with(Parameter<Types>... arguments) {
        return {{arguments...},
                invoke,
                ((points_to<Types, uf_world> || points_to<Types, uf_navigator> || points_to<Types, uf_crowd>) || ...)};
    }

private:
    static uf_status invoke(const Arguments& arguments) {
        return unpack(arguments, std::index_sequence_for<Types...>{});
    }

    template <size_t... Indices>
    static uf_status unpack(const Arguments& arguments, std::index_sequence<Indices...> /*indices*/) {
        return Function(arguments[Indices].template get<Types>()...);
    }
};

}  // namespace probe

#include "jolt_peer.hpp"

// clang-format off
#include <Jolt/Jolt.h>
// clang-format on
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

namespace bench {
namespace {

struct Library {
    Library() {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    }
};

JPH::TempAllocator& scratch() {
    static JPH::TempAllocatorImpl allocator(1U << 20U);
    return allocator;
}

// What CharacterVirtual needs: a physics system with the shape as its one body.
struct Physics {
    explicit Physics(const JPH::Shape* shape) {
        layers.MapObjectToBroadPhaseLayer(0, JPH::BroadPhaseLayer(0));
        system.Init(16, 0, 16, 16, layers, any_broad_phase_layer, any_pair);
        const JPH::BodyCreationSettings body(shape, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0);
        system.GetBodyInterface().CreateAndAddBody(body, JPH::EActivation::DontActivate);
        system.OptimizeBroadPhase();
    }

    JPH::PhysicsSystem system;
    JPH::BroadPhaseLayerInterfaceTable layers{1, 1};
    JPH::ObjectVsBroadPhaseLayerFilter any_broad_phase_layer;
    JPH::ObjectLayerPairFilter any_pair;
};

}  // namespace

struct Jolt::State {
    State() { static const Library library; }

    JPH::Vec3 in_metres(uf_vec3 vector) const { return JPH::Vec3(vector.x, vector.y, vector.z) * per_unit; }
    JPH::Vec3 center(const uf_capsule& capsule) const { return 0.5F * (in_metres(capsule.a) + in_metres(capsule.b)); }
    JPH::Ref<JPH::Shape> shape_of(const uf_capsule& capsule) const {
        return new JPH::CapsuleShape(0.5F * (capsule.b.y - capsule.a.y) * per_unit, capsule.radius * per_unit);
    }
    JPH::HeightFieldShape& heightfield() const { return *static_cast<JPH::HeightFieldShape*>(shape.GetPtr()); }

    float per_unit = 1;
    JPH::Ref<JPH::Shape> shape;
    std::unique_ptr<Physics> physics;
    std::vector<uf_capsule_move> moves;
    std::vector<JPH::Ref<JPH::CharacterVirtual>> characters;
};

Jolt::Jolt(const Level& level, float metre) : state_(std::make_unique<State>()) {
    state_->per_unit = 1 / metre;
    JPH::VertexList vertices(level.vertex_count());
    for (size_t index = 0; index < vertices.size(); ++index) state_->in_metres(level.vertex(index)).StoreFloat3(&vertices[index]);
    JPH::IndexedTriangleList triangles;
    for (size_t at = 0; at < level.indices.size(); at += 3) triangles.emplace_back(level.indices[at], level.indices[at + 1], level.indices[at + 2], 0);
    state_->shape = JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)).Create().Get();
}

Jolt::Jolt(const std::vector<float>& heights, uint32_t side) : state_(std::make_unique<State>()) {
    state_->shape = JPH::HeightFieldShapeSettings(heights.data(), JPH::Vec3::sZero(), JPH::Vec3::sOne(), side).Create().Get();
}

Jolt::~Jolt() = default;

double Jolt::bytes() const { return static_cast<double>(state_->shape->GetStats().mSizeBytes); }

void Jolt::raycast(const std::vector<uf_ray>& rays, bool any_hit, std::vector<float>& answers) const {
    const JPH::Shape& shape = *state_->shape;
    // Its rays are segments, so an endless one is cut just past the diagonal.
    const float longest = 1.1F * shape.GetLocalBounds().GetSize().Length() / state_->per_unit;
    JPH::RayCastSettings settings;
    settings.SetBackFaceMode(JPH::EBackFaceMode::CollideWithBackFaces);
    for (size_t index = 0; index < answers.size(); ++index) {
        const float reach = std::min(rays[index].max_distance, longest);
        const JPH::RayCast ray(state_->in_metres(rays[index].origin), state_->in_metres(rays[index].direction) * reach);
        if (any_hit) {
            JPH::AnyHitCollisionCollector<JPH::CastRayCollector> collector;
            shape.CastRay(ray, settings, {}, collector);
            answers[index] = collector.HadHit() ? 0 : INFINITY;
        } else {
            JPH::RayCastResult hit;
            answers[index] = shape.CastRay(ray, {}, hit) ? hit.mFraction * reach : INFINITY;
        }
    }
}

void Jolt::sweep(const std::vector<uf_capsule_sweep>& sweeps, std::vector<float>& answers) const {
    const JPH::Ref<JPH::Shape> capsule = state_->shape_of(sweeps[0].capsule);
    JPH::ShapeCastSettings settings;
    settings.SetBackFaceMode(JPH::EBackFaceMode::CollideWithBackFaces);
    // The capsule as a segment with a radius, which is the quicker of its two ways.
    settings.mUseShrunkenShapeAndConvexRadius = true;
    for (size_t index = 0; index < answers.size(); ++index) {
        const uf_capsule_sweep& sweep = sweeps[index];
        const JPH::ShapeCast cast(capsule, JPH::Vec3::sOne(), JPH::Mat44::sTranslation(state_->center(sweep.capsule)),
                                  state_->in_metres(sweep.direction) * sweep.max_distance);
        JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> collector;
        JPH::CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, state_->shape, JPH::Vec3::sOne(), {}, JPH::Mat44::sIdentity(), {}, {}, collector);
        answers[index] = collector.HadHit() ? collector.mHit.mFraction * sweep.max_distance : INFINITY;
    }
}

void Jolt::overlap(const std::vector<uf_capsule>& capsules, std::vector<float>& answers) const {
    const JPH::Ref<JPH::Shape> capsule = state_->shape_of(capsules[0]);
    JPH::CollideShapeSettings settings;
    settings.mBackFaceMode = JPH::EBackFaceMode::CollideWithBackFaces;
    for (size_t index = 0; index < answers.size(); ++index) {
        JPH::AnyHitCollisionCollector<JPH::CollideShapeCollector> collector;
        JPH::CollisionDispatch::sCollideShapeVsShape(capsule, state_->shape, JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                                                     JPH::Mat44::sTranslation(state_->center(capsules[index])), JPH::Mat44::sIdentity(), {}, {}, settings, collector);
        answers[index] = collector.HadHit() ? 0 : INFINITY;
    }
}

void Jolt::place_characters(const std::vector<uf_capsule_move>& moves) {
    State& state = *state_;
    if (!state.physics) state.physics = std::make_unique<Physics>(state.shape);
    JPH::CharacterVirtualSettings settings;
    settings.mShape = state.shape_of(moves[0].capsule);
    settings.mMaxSlopeAngle = JPH::DegreesToRadians(45);
    settings.mCharacterPadding = 0.01F;
    state.moves = moves;
    state.characters.clear();
    for (const uf_capsule_move& move : moves) {
        state.characters.emplace_back(new JPH::CharacterVirtual(&settings, state.center(move.capsule), JPH::Quat::sIdentity(), &state.physics->system));
    }
}

void Jolt::walk(int frames, std::vector<uf_vec3>& feet) {
    const State& state = *state_;
    JPH::CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mStickToFloorStepDown = {0, -0.4F, 0};
    for (int frame = 0; frame < frames; ++frame) {
        for (size_t index = 0; index < state.moves.size(); ++index) {
            state.characters[index]->SetLinearVelocity(state.in_metres(state.moves[index].displacement) * 60);
            state.characters[index]->ExtendedUpdate(1.0F / 60, {0, -9.81F, 0}, settings, {}, {}, {}, {}, scratch());
        }
    }
    feet.resize(state.moves.size());
    for (size_t index = 0; index < feet.size(); ++index) {
        const uf_capsule& capsule = state.moves[index].capsule;
        const JPH::Vec3 center = state.characters[index]->GetPosition() / state.per_unit;
        feet[index] = {center.GetX(), center.GetY() - (capsule.b.y - capsule.a.y) / 2 - capsule.radius, center.GetZ()};
    }
}

void Jolt::project(const std::vector<uf_vec3>& positions, std::vector<float>& heights) const {
    const JPH::HeightFieldShape& field = state_->heightfield();
    for (size_t index = 0; index < heights.size(); ++index) {
        JPH::Vec3 ground;
        JPH::SubShapeID triangle;
        const uf_vec3 at = positions[index];
        heights[index] = field.ProjectOntoSurface({at.x, at.y, at.z}, ground, triangle) ? ground.GetY() : INFINITY;
    }
}

void Jolt::set_heights(uint32_t column, uint32_t row, uint32_t side, const float* heights) {
    state_->heightfield().SetHeights(column, row, side, side, heights, side, scratch());
}

}  // namespace bench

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

constexpr JPH::ObjectLayer MOVING = 1;

JPH::Vec3 to_jolt(uf_vec3 vector) { return {vector.x, vector.y, vector.z}; }

JPH::Quat rotation_of(const Hitbox& hitbox) { return {hitbox.rotation[0], hitbox.rotation[1], hitbox.rotation[2], hitbox.rotation[3]}; }

// What CharacterVirtual needs: a physics system with the shape as its one static body, on layer 0.
struct Physics {
    explicit Physics(const JPH::Shape* shape) {
        layers.MapObjectToBroadPhaseLayer(0, JPH::BroadPhaseLayer(0));
        layers.MapObjectToBroadPhaseLayer(MOVING, JPH::BroadPhaseLayer(1));
        system.Init(2048, 0, 16, 16, layers, any_broad_phase_layer, any_pair);
        const JPH::BodyCreationSettings body(shape, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0);
        system.GetBodyInterface().CreateAndAddBody(body, JPH::EActivation::DontActivate);
        system.OptimizeBroadPhase();
    }

    JPH::PhysicsSystem system;
    JPH::BroadPhaseLayerInterfaceTable layers{2, 2};
    JPH::ObjectVsBroadPhaseLayerFilter any_broad_phase_layer;
    JPH::ObjectLayerPairFilter any_pair;
};

}  // namespace

struct Jolt::State {
    State() { static const Library library; }

    JPH::Vec3 in_metres(uf_vec3 vector) const { return to_jolt(vector) * per_unit; }
    JPH::Vec3 center(const uf_capsule& capsule) const { return 0.5F * (in_metres(capsule.a) + in_metres(capsule.b)); }
    JPH::Ref<JPH::Shape> shape_of(const uf_capsule& capsule) const {
        return new JPH::CapsuleShape(0.5F * (capsule.b.y - capsule.a.y) * per_unit, capsule.radius * per_unit);
    }
    JPH::CharacterVirtualSettings character_settings(const uf_capsule& capsule) const {
        JPH::CharacterVirtualSettings settings;
        settings.mShape = shape_of(capsule);
        settings.mMaxSlopeAngle = JPH::DegreesToRadians(45);
        settings.mCharacterPadding = 0.01F;
        return settings;
    }
    void step(JPH::CharacterVirtual& character, uf_vec3 displacement) const {
        JPH::CharacterVirtual::ExtendedUpdateSettings settings;
        settings.mStickToFloorStepDown = {0, -0.4F, 0};
        character.SetLinearVelocity(in_metres(displacement) * 60);
        character.ExtendedUpdate(1.0F / 60, {0, -9.81F, 0}, settings, {}, {}, {}, {}, scratch());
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
    const JPH::CharacterVirtualSettings settings = state.character_settings(moves[0].capsule);
    state.moves = moves;
    state.characters.clear();
    for (const uf_capsule_move& move : moves) {
        state.characters.emplace_back(new JPH::CharacterVirtual(&settings, state.center(move.capsule), JPH::Quat::sIdentity(), &state.physics->system));
    }
}

void Jolt::walk(int frames, std::vector<uf_vec3>& feet) {
    const State& state = *state_;
    for (int frame = 0; frame < frames; ++frame) {
        for (size_t index = 0; index < state.moves.size(); ++index) state.step(*state.characters[index], state.moves[index].displacement);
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

struct JoltMob::State {
    explicit State(const Jolt::State& floor) : floor(floor), physics(floor.shape) {}

    const Jolt::State& floor;
    Physics physics;
    JPH::CharacterVsCharacterCollisionSimple everyone;
    std::vector<JPH::Ref<JPH::CharacterVirtual>> characters;
};

JoltMob::JoltMob(const Jolt& floor, const std::vector<uf_capsule_move>& moves, bool as_bodies) : state_(std::make_unique<State>(*floor.state_)) {
    JPH::CharacterVirtualSettings settings = state_->floor.character_settings(moves[0].capsule);
    settings.mInnerBodyShape = as_bodies ? settings.mShape : nullptr;
    settings.mInnerBodyLayer = MOVING;
    for (const uf_capsule_move& move : moves) {
        auto* character = new JPH::CharacterVirtual(&settings, state_->floor.center(move.capsule), JPH::Quat::sIdentity(), &state_->physics.system);
        state_->characters.emplace_back(character);
        state_->everyone.Add(character);
        if (!as_bodies) character->SetCharacterVsCharacterCollision(&state_->everyone);
    }
}

JoltMob::~JoltMob() = default;

void JoltMob::step(std::vector<uf_capsule_move>& moves) {
    state_->physics.system.OptimizeBroadPhase();
    for (size_t index = 0; index < moves.size(); ++index) {
        state_->floor.step(*state_->characters[index], moves[index].displacement);
        const JPH::Vec3 center = state_->characters[index]->GetPosition();
        uf_capsule& capsule = moves[index].capsule;
        const float half = (capsule.b.y - capsule.a.y) / 2;
        capsule.a = {center.GetX(), center.GetY() - half, center.GetZ()};
        capsule.b = {center.GetX(), center.GetY() + half, center.GetZ()};
    }
}

struct JoltHitboxes::State {
    explicit State(const JPH::Shape* floor) : physics(floor) {}

    Physics physics;
    std::vector<JPH::BodyID> bodies;
};

JoltHitboxes::JoltHitboxes(const Jolt& floor, const std::vector<Hitbox>& hitboxes) : state_(std::make_unique<State>(floor.state_->shape)) {
    for (const Hitbox& hitbox : hitboxes) {
        const JPH::Ref<JPH::Shape> shape = JPH::CapsuleShapeSettings(hitbox.half_height, hitbox.radius).Create().Get();
        const JPH::BodyCreationSettings body(shape, to_jolt(hitbox.center), rotation_of(hitbox), JPH::EMotionType::Kinematic, MOVING);
        state_->bodies.push_back(state_->physics.system.GetBodyInterface().CreateAndAddBody(body, JPH::EActivation::DontActivate));
    }
    state_->physics.system.OptimizeBroadPhase();
}

JoltHitboxes::~JoltHitboxes() = default;

void JoltHitboxes::pose(const std::vector<Hitbox>& hitboxes, bool rebuild) {
    JPH::BodyInterface& bodies = state_->physics.system.GetBodyInterfaceNoLock();
    for (size_t index = 0; index < hitboxes.size(); ++index) {
        bodies.SetPositionAndRotation(state_->bodies[index], to_jolt(hitboxes[index].center), rotation_of(hitboxes[index]), JPH::EActivation::DontActivate);
    }
    if (rebuild) state_->physics.system.OptimizeBroadPhase();
}

void JoltHitboxes::raycast(const std::vector<uf_ray>& rays, std::vector<float>& answers) const {
    const JPH::NarrowPhaseQuery& query = state_->physics.system.GetNarrowPhaseQueryNoLock();
    for (size_t index = 0; index < rays.size(); ++index) {
        const auto& [origin, direction, reach] = rays[index];
        JPH::RayCastResult hit;
        answers[index] = query.CastRay({to_jolt(origin), to_jolt(direction) * reach}, hit) ? hit.mFraction * reach : INFINITY;
    }
}

}  // namespace bench

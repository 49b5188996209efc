/* A stand-in for Kinect20.dll that plays the frames in the file named by KINECT_STUB_FRAMES.
   Its method tables follow pykinect2's declarations, so it proves nothing about Microsoft's DLL. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { BODIES = 6, JOINTS = 25 };
enum { NORMAL, COM_ERROR, EXPIRED };

#pragma pack(push, 1)
typedef struct { int type; float position[3]; int state; } Joint;
typedef struct { UINT64 id; Joint joints[JOINTS]; } Body; /* An id of 0 is an empty slot. */
typedef struct { INT64 ticks; float floor[4]; int fault; Body bodies[BODIES]; } Frame;
#pragma pack(pop)

typedef struct { void **methods; LONG references; const Body *body; } Object;

static FILE *script;
static Frame frame;
static HANDLE arrived;
static BOOL is_unplugged;
static LONG live_objects;

static HRESULT query(Object *self, REFIID wanted, void **out) { *out = NULL; return E_NOINTERFACE; }
static ULONG add_reference(Object *self) { return ++self->references; }

static ULONG release(Object *self) {
    if (self->references <= 0) abort(); /* Objects are never freed, so that this can be caught. */
    if (--self->references == 0) live_objects--;
    return self->references;
}

static HRESULT make(void **methods, Object **out) {
    *out = calloc(1, sizeof(Object));
    **out = (Object){methods, 1};
    live_objects++;
    return S_OK;
}

#define METHODS(name, ...) static void *name[24] = {query, add_reference, release, __VA_ARGS__}

static HRESULT get_joints(Object *self, UINT count, Joint *out) {
    if (count != JOINTS) return E_INVALIDARG;
    memcpy(out, self->body->joints, sizeof self->body->joints);
    return S_OK;
}
static HRESULT get_id(Object *self, UINT64 *out) { *out = self->body->id; return S_OK; }
static HRESULT is_tracked(Object *self, BOOLEAN *out) { *out = self->body->id != 0; return S_OK; }
METHODS(body_methods, [3] = get_joints, [14] = get_id, [15] = is_tracked);

static HRESULT get_bodies(Object *self, UINT count, Object **out) {
    if (count != BODIES) return E_INVALIDARG;
    for (int i = 0; i < BODIES; i++) {
        make(body_methods, &out[i]);
        out[i]->body = &frame.bodies[i];
    }
    return S_OK;
}
static HRESULT get_floor(Object *self, float *out) { memcpy(out, frame.floor, sizeof frame.floor); return S_OK; }
static HRESULT get_time(Object *self, INT64 *out) { *out = frame.ticks; return S_OK; }
METHODS(frame_methods, [3] = get_bodies, [4] = get_floor, [5] = get_time);

static HRESULT acquire(Object *self, Object **out) {
    static Object *last;
    if (frame.fault == EXPIRED || (last && last->references)) return E_PENDING;
    make(frame_methods, out);
    last = *out;
    return S_OK;
}
METHODS(reference_methods, [3] = acquire);

static HRESULT get_reference(Object *self, Object **out) { return make(reference_methods, out); }
METHODS(event_methods, [3] = get_reference);

static HRESULT subscribe(Object *self, HANDLE *out) { *out = arrived; return S_OK; }
static HRESULT get_event(Object *self, HANDLE handle, Object **out) {
    if (handle != arrived) return E_HANDLE;
    if (fread(&frame, sizeof frame, 1, script) != 1) is_unplugged = TRUE, frame.fault = EXPIRED;
    return frame.fault == COM_ERROR ? E_FAIL : make(event_methods, out);
}
METHODS(reader_methods, [3] = subscribe, [5] = get_event);

static HRESULT count_bodies(Object *self, int *out) { *out = BODIES; return S_OK; }
static HRESULT open_reader(Object *self, Object **out) { return make(reader_methods, out); }
METHODS(source_methods, [7] = count_bodies, [8] = open_reader);

static HRESULT succeed(Object *self) { return S_OK; }
static HRESULT is_available(Object *self, BOOLEAN *out) { *out = !is_unplugged; return S_OK; }
static HRESULT get_source(Object *self, Object **out) { return make(source_methods, out); }
METHODS(sensor_methods, [6] = succeed, [7] = succeed, [9] = is_available, [12] = get_source);

static DWORD WINAPI tick(void *unused) {
    for (; !is_unplugged; Sleep(33)) SetEvent(arrived);
    return 0;
}

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) {
    if (!script) {
        script = fopen(getenv("KINECT_STUB_FRAMES"), "rb");
        arrived = CreateEventW(NULL, FALSE, FALSE, NULL);
        CreateThread(NULL, 0, tick, NULL, 0, NULL);
    }
    return make(sensor_methods, out);
}

__declspec(dllexport) LONG LiveObjects(void) { return live_objects; }

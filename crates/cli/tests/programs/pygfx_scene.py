"""Draws a box and a ball in pygfx, and prints a hash of each distinct picture.

usage: pygfx_scene.py FRAMES
"""

import hashlib
import sys

import numpy as np
import pygfx
from rendercanvas.offscreen import RenderCanvas

scene = pygfx.Scene()
for x, geometry in [(-1, pygfx.box_geometry()), (1, pygfx.sphere_geometry(0.7))]:
    mesh = pygfx.Mesh(geometry, pygfx.MeshPhongMaterial(color="orange"))
    mesh.local.x = x
    scene.add(mesh)
camera = pygfx.PerspectiveCamera(50)
camera.local.z = 5
scene.add(pygfx.AmbientLight(), camera.add(pygfx.DirectionalLight()))

canvas = RenderCanvas(size=(96, 64), pixel_ratio=1)
renderer = pygfx.renderers.WgpuRenderer(canvas, pixel_ratio=1)
canvas.request_draw(lambda: renderer.render(scene, camera))
frames = (np.ascontiguousarray(canvas.draw()) for _ in range(int(sys.argv[1])))
print(*sorted({hashlib.sha256(frame).hexdigest() for frame in frames}))

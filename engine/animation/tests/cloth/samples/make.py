"""Writes the USD samples with Pixar's library (pip install usd-core pillow), and in skirt.tsv each
corner of each face as that library places it: its colour's red, X, Y, Z in metres, U and V."""

import math
import os

from PIL import Image
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdUtils

TYPES = Sdf.ValueTypeNames
stage = Usd.Stage.CreateInMemory()
UsdGeom.SetStageUpAxis(stage, "Z")
UsdGeom.SetStageMetersPerUnit(stage, 0.001)
stage.GetRootLayer().customLayerData = {"creator": 'a "test" {', "nested": {"list": 1}}


def material(name, colour=None):
    made = UsdShade.Material.Define(stage, f"/Looks/{name}")
    surface = UsdShade.Shader.Define(stage, f"/Looks/{name}/Surface")
    surface.CreateIdAttr("UsdPreviewSurface")
    surface.CreateInput("roughness", TYPES.Float).Set(0.75)
    made.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
    diffuse = surface.CreateInput("diffuseColor", TYPES.Color3f)
    if colour:
        tint = made.CreateInput("tint", TYPES.Color3f)
        tint.Set(colour)
        diffuse.ConnectToSource(tint)
    else:
        texture = UsdShade.Shader.Define(stage, f"/Looks/{name}/Texture")
        texture.CreateIdAttr("UsdUVTexture")
        texture.CreateInput("file", TYPES.Asset).Set("./weave.png")
        diffuse.ConnectToSource(texture.CreateOutput("rgb", TYPES.Float3))
    return made


UsdGeom.Scope.Define(stage, "/Looks")
outfit = UsdGeom.Xform.Define(stage, "/Outfit")
outfit.AddTranslateOp().Set((10, -20, 30))
outfit.AddTranslateOp(opSuffix="pivot").Set((5.5, 0, 400))
outfit.AddRotateZXYOp().Set((4, -7, 50))
outfit.AddScaleOp(UsdGeom.XformOp.PrecisionHalf).Set((1, 1.25, 0.875))
outfit.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
UsdShade.MaterialBindingAPI.Apply(outfit.GetPrim()).Bind(material("Wool", (0.25, 0.1, 0.6)))

skirt = UsdGeom.Mesh.Define(stage, "/Outfit/Skirt")
skirt.AddOrientOp().Set(Gf.Quatf(Gf.Rotation((1, 2, 3), 6).GetQuat()))
skirt.AddTransformOp().Set(Gf.Matrix4d().SetTranslate((1, 2, 3.5)))
skirt.AddTransformOp(opSuffix="none").Set(Gf.Matrix4d(1))
AROUND, DOWN = 8, 3
ring = lambda i, j: ((200 + 40 * j) * math.cos(i * math.tau / AROUND), (200 + 40 * j) * math.sin(i * math.tau / AROUND), 900 - 150 * j)
points = [ring(i, j) for j in range(DOWN + 1) for i in range(AROUND)]
corners = [(i + a, j + b) for j in range(DOWN) for i in range(AROUND) for a, b in [(0, 0), (0, 1), (1, 1), (1, 0)]]
skirt.CreatePointsAttr().Set(points, 1)
skirt.GetPointsAttr().Set([(0, 0, 0)] * len(points), 2)
skirt.CreateFaceVertexCountsAttr([4] * (AROUND * DOWN))
skirt.CreateFaceVertexIndicesAttr([j * AROUND + i % AROUND for i, j in corners])
skirt.CreateDoubleSidedAttr(True)
st = UsdGeom.PrimvarsAPI(skirt).CreatePrimvar("st", TYPES.TexCoord2fArray, "faceVarying")
st.Set([(i / AROUND, 1 - j / DOWN) for j in range(DOWN + 1) for i in range(AROUND + 1)])
st.SetIndices([j * (AROUND + 1) + i for i, j in corners])
hem = UsdShade.MaterialBindingAPI.Apply(skirt.GetPrim()).CreateMaterialBindSubset("Hem", range(16, 24))
UsdShade.MaterialBindingAPI.Apply(hem.GetPrim()).Bind(material("Weave"))

for name, hide in [
    ("Unseen", lambda mesh: mesh.CreateVisibilityAttr("invisible")),
    ("Guide", lambda mesh: mesh.CreatePurposeAttr("guide")),
    ("Inactive", lambda mesh: mesh.GetPrim().SetActive(False)),
]:
    mesh = UsdGeom.Mesh.Define(stage, f"/Outfit/{name}")
    mesh.CreatePointsAttr([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    mesh.CreateFaceVertexCountsAttr([3])
    mesh.CreateFaceVertexIndicesAttr([0, 1, 2])
    hide(mesh)

os.chdir(os.path.dirname(os.path.abspath(__file__)))
Image.new("RGB", (4, 4), (200, 100, 50)).save("weave.png")
for name in ["skirt.usda", "skirt.usdc"]:
    stage.GetRootLayer().Export(name)
UsdUtils.CreateNewUsdzPackage("skirt.usdc", "skirt.usdz")
with open("skirt.tsv", "w") as table:
    placed = skirt.ComputeLocalToWorldTransform(1)
    for corner, (index, (u, v)) in enumerate(zip(skirt.GetFaceVertexIndicesAttr().Get(), st.ComputeFlattened())):
        x, y, z = placed.Transform(Gf.Vec3d(points[index])) * 0.001
        print(*(f"{n:.6f}" for n in (0.25 if corner < 64 else 1, x, z, -y, u, 1 - v)), sep="\t", file=table)

# shellcheck shell=bash
# Runs: python3
# The software driver is a plugin, and compiles shaders with LLVM.
start_display
XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=xcb LIBGL_ALWAYS_SOFTWARE=1 python3 <<'END'
import hashlib
from PyQt5.QtGui import QColor, QPainter, QRadialGradient
from PyQt5.QtWidgets import QApplication, QOpenGLWidget
class Scene(QOpenGLWidget):
    def paintGL(self):
        with QPainter(self) as painter:
            for n in range(200):
                shade = QRadialGradient(n * 3, n * 2, 90)
                shade.setColorAt(0, QColor(n, 255 - n, 99, 128))
                painter.setBrush(shade)
                painter.drawEllipse(n * 3 - 50, n * 2 - 50, 100, 100)
application = QApplication([])
scene = Scene()
scene.show()
application.processEvents()
image = scene.grabFramebuffer()
assert scene.isValid()
print(hashlib.md5(image.bits().asstring(image.byteCount())).hexdigest())
END
stop_server

# shellcheck shell=bash
# Runs: python3
start_display
XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=xcb python3 <<'END'
import hashlib
from PyQt5.QtWidgets import QApplication, QTextBrowser
application = QApplication([])
view = QTextBrowser()
view.show()
for rows in range(50, 500, 50):
    view.setHtml("<table>" + "".join(f"<tr><td>{n}<td><b>{n ** 3}</b>" for n in range(rows)))
    application.processEvents()
image = view.viewport().grab().toImage()
print(hashlib.md5(image.bits().asstring(image.byteCount())).hexdigest())
END
stop_server
